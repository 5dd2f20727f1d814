#include "functions/regex/backtracking_matcher.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <new>

namespace hiveless {
namespace {

constexpr uint32_t kMaxBacktrackingSteps = 100'000'000;
constexpr size_t kInitialMatchStackBytes = size_t{32} << 10;
constexpr size_t kMaxMatchStackBytes = size_t{32} << 20;

template <typename T, void (*kFree)(T*)>
using Pcre2Handle = std::unique_ptr<T, std::integral_constant<void (*)(T*), kFree>>;

int check_previous_end(pcre2_callout_block* callout, void* previous_end) {
  return callout->current_position == *static_cast<const size_t*>(previous_end) ? 0 : 1;
}

// The stack is address space that is reserved up front, so all patterns of a thread share one.
pcre2_jit_stack* get_thread_match_stack(void* /*data*/) {
  thread_local const Pcre2Handle<pcre2_jit_stack, pcre2_jit_stack_free> stack(
      pcre2_jit_stack_create(kInitialMatchStackBytes, kMaxMatchStackBytes, nullptr));
  return stack.get();
}

}  // namespace

struct BacktrackingMatcher::Handles {
  Pcre2Handle<pcre2_code, pcre2_code_free> code;
  Pcre2Handle<pcre2_match_data, pcre2_match_data_free> match;
  Pcre2Handle<pcre2_match_context, pcre2_match_context_free> context;
};

BacktrackingMatcher::BacktrackingMatcher(std::string_view pattern) : handles_(std::make_unique<Handles>()) {
  int error_code = 0;
  PCRE2_SIZE error_offset = 0;
  constexpr uint32_t kOptions = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
  handles_->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(), kOptions,
                                     &error_code, &error_offset, nullptr));
  if (!handles_->code) {
    std::array<char, 256> message{};
    pcre2_get_error_message(error_code, reinterpret_cast<PCRE2_UCHAR*>(message.data()), message.size());
    error_ = message.data();
    return;
  }
  pcre2_jit_compile(handles_->code.get(), PCRE2_JIT_COMPLETE);  // on failure, pcre2_match() interprets the pattern
  handles_->match.reset(pcre2_match_data_create_from_pattern(handles_->code.get(), nullptr));
  handles_->context.reset(pcre2_match_context_create(nullptr));
  if (!handles_->match || !handles_->context) throw std::bad_alloc();
  pcre2_set_match_limit(handles_->context.get(), kMaxBacktrackingSteps);
  pcre2_set_heap_limit(handles_->context.get(), kMaxMatchStackBytes >> 10);
  pcre2_set_callout(handles_->context.get(), check_previous_end, &previous_end_);
  pcre2_jit_stack_assign(handles_->context.get(), get_thread_match_stack, nullptr);
}

BacktrackingMatcher::~BacktrackingMatcher() = default;

BacktrackingMatcher::Result BacktrackingMatcher::find(std::string_view text, size_t from,
                                                      std::span<std::string_view> groups, size_t previous_end) {
  previous_end_ = previous_end;
  const int status = pcre2_match(handles_->code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from, 0,
                                 handles_->match.get(), handles_->context.get());
  if (status < 0) return status == PCRE2_ERROR_NOMATCH ? Result::no_match : Result::limit_exceeded;
  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(handles_->match.get());
  for (size_t i = 0; i < groups.size(); ++i) {
    const size_t start = offsets[2 * i];
    groups[i] = start == PCRE2_UNSET ? std::string_view() : text.substr(start, offsets[2 * i + 1] - start);
  }
  return Result::match;
}

}  // namespace hiveless
