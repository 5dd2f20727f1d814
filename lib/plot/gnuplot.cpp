#include "plot/gnuplot.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>

#include "common/bytes.hpp"
#include "common/display_width.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "common/utf8.hpp"
#include "io/file.hpp"
#include "plot/markup.hpp"

namespace hiveless {
namespace {

// Starts and pads a placeholder. It does not otherwise occur in gnuplot's SVG.
constexpr char kPlaceholderByte = '~';

// Returns the longest prefix of `text` that fits in `max_columns`.
std::string_view truncate_label(std::string_view text, size_t max_columns) {
  size_t size = 0;
  for (size_t columns = 0; size < text.size();) {
    const Character next = decode_character(text.substr(size));
    // Combining marks count too, so that the size is bounded.
    columns += std::max<size_t>(next.columns(), 1);
    if (columns > max_columns) break;
    size += next.size;
  }
  return text.substr(0, size);
}

File create_memory_file(const std::string& name) {
  const int descriptor = memfd_create(name.c_str(), MFD_CLOEXEC);
  if (descriptor < 0) throw_system_error("make", name);
  return {descriptor, name};
}

std::string read_whole_file(const File& file) {
  std::string text(file.size().value_or(0), '\0');
  file.read_at(text.data(), text.size(), 0);
  return text;
}

// Files in memory, unlike pipes, need no reading while the program runs.
std::string run_gnuplot(std::string_view script) {
  const std::array streams{create_memory_file("gnuplot's script"), create_memory_file("gnuplot's drawing"),
                           create_memory_file("gnuplot's messages")};
  streams[0].write_at(script, 0);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor(), i);
  std::string program = "gnuplot";
  std::string no_startup_files_option = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), no_startup_files_option.data(), nullptr};
  pid_t child = 0;
  errno = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (errno == ENOENT) throw Error("charts need gnuplot, which is not on PATH; try: sudo apt-get install gnuplot-nox");
  if (errno != 0) throw_system_error("run", program);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw_system_error("wait for", program);
  }
  if (status != 0) throw Error(format_text("gnuplot failed: {}", trim_text(read_whole_file(streams[2]), " \n")));
  return read_whole_file(streams[1]);
}

}  // namespace

std::string Gnuplot::add_label(std::string_view text, size_t max_columns) {
  const bool is_truncated = truncate_label(text, max_columns).size() < text.size();
  const std::string label = is_truncated ? std::string(truncate_label(text, max_columns - 1)) + "…" : std::string(text);
  std::string placeholder = format_text("{}{}", kPlaceholderByte, labels_.size());
  placeholder.resize(std::max(placeholder.size(), get_display_width(label)), kPlaceholderByte);
  labels_.push_back(escape_markup(label));
  return format_text("\"{}\"", placeholder);
}

std::string Gnuplot::draw(std::string_view script) const { return substitute_labels(run_gnuplot(script)); }

std::string Gnuplot::substitute_labels(std::string_view svg) const {
  std::string result;
  for (size_t at = svg.find(kPlaceholderByte); at != std::string_view::npos; at = svg.find(kPlaceholderByte)) {
    result += svg.substr(0, at);
    size_t index = SIZE_MAX;
    svg = {std::from_chars(svg.begin() + at + 1, svg.end(), index).ptr, svg.end()};
    if (index >= labels_.size()) throw Error("gnuplot's drawing holds a label that it was not given");
    result += labels_[index];
    svg.remove_prefix(std::min(svg.find_first_not_of(kPlaceholderByte), svg.size()));
  }
  return result.append(svg);
}

}  // namespace hiveless
