#include "formats/reject_file.hpp"

#include <unistd.h>

#include <map>

#include "common/format.hpp"
#include "io/directory.hpp"
#include "io/file_status.hpp"
#include "io/input_stream.hpp"
#include "io/shared_output.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kRejectHeader = "file,line,reason,row\n";

const Schema& get_reject_schema() {
  static const Schema schema{{"file"}, {"line"}, {"reason"}, {"row"}};
  return schema;
}

// CSV is the only output format that can represent any byte sequence.
OutputOptions make_reject_output_options(const std::string& path) {
  OutputOptions options;
  options.path = path;
  options.format = Format::csv;
  return options;
}

// Equal for all spellings of a file's path, whether or not the file exists.
std::string resolve_output_path(const std::string& path) {
  const std::string target_path = find_replacement_target(path);
  return target_path.empty() ? path : real_path(target_path);
}

void throw_if_path_is_in_use(const std::string& path, const QueryContext& context) {
  const bool is_replaced = !find_replacement_target(path).empty();
  if (is_replaced && resolve_output_path(path) == resolve_output_path(context.output_path)) {
    throw UsageError("--rejects and -o name the same file, so the rejected rows would be lost");
  }
  const auto status = path == "-" ? std::nullopt : stat_regular_file(path);
  if (!status) return;
  if (is_replaced && is_same_file(status, stat_regular_file(STDOUT_FILENO))) {
    throw UsageError("--rejects and standard output are the same file, so the output would be lost");
  }
  for (const std::string& input_path : context.input_paths) {
    if (!is_same_file(status, stat_regular_file(input_path))) continue;
    throw UsageError("--rejects would overwrite the input " + quote_for_message(input_path == "-" ? path : input_path));
  }
}

// A closed main output ends the process with status 0, which a closed reject file must not do.
template <typename Write>
void convert_output_closed_to_error(const std::string& path, const Write& write) {
  try {
    write();
  } catch (const OutputClosed&) {
    if (path == "-") throw;
    throw Error(format_text("--rejects: cannot write {}: the pipe is closed", escape_unprintable(path)));
  }
}

}  // namespace

std::shared_ptr<RejectFile> RejectFile::open(const std::string& path, QueryContext& context) {
  throw_if_path_is_in_use(path, context);
  static std::map<std::string, std::weak_ptr<RejectFile>> open_files;
  std::weak_ptr<RejectFile>& entry = open_files[resolve_output_path(path)];
  std::shared_ptr<RejectFile> file = entry.lock();
  if (!file) {
    entry = file = std::make_shared<RejectFile>(path);
    context.on_success.emplace_back([file, &context] {
      // Inputs and the main output may have been opened after this file.
      throw_if_path_is_in_use(file->path_, context);
      convert_output_closed_to_error(file->path_, [&] { file->commit(context.pipeline_start_time_ns); });
    });
  }
  return file;
}

RejectFile::RejectFile(const std::string& path)
    : path_(path),
      open_time_ns_(get_current_time()),
      writer_(make_reject_output_options(path), get_all_columns(get_reject_schema()), ',', private_context_) {}

void RejectFile::add_row(const SourceLocation& location, std::string_view reason, std::string_view row) {
  batch_.reset(get_reject_schema(), ErrorPolicy::stop);
  batch_.set_size(1);
  Arena& arena = batch_.arena();
  const std::array cells{arena.copy(location.file), arena.copy(std::to_string(location.line)), arena.copy(reason),
                         arena.copy(row)};
  batch_.columns.clear();
  for (const std::string_view& cell : cells) batch_.columns.push_back(make_text_vector({&cell, 1}));
  writer_.encoder().append(batch_, batch_.rows(), pending_rows_);
  has_rows_ = true;
  if (pending_rows_.size() > private_context_.chunk_bytes) {
    convert_output_closed_to_error(path_, [&] { flush_pending_rows(); });
  }
}

void RejectFile::flush_pending_rows() {
  writer_.write(pending_rows_.view(), 0);
  pending_rows_.clear();
}

void RejectFile::append_existing_rows() {
  InputStream stream(path_, {}, private_context_);
  if (!stream.peek(kRejectHeader.size()).starts_with(kRejectHeader)) return;
  stream.skip(kRejectHeader.size());
  for (std::string_view bytes; !(bytes = stream.peek(private_context_.chunk_bytes)).empty();) {
    writer_.write(bytes, 0);
    stream.skip(bytes.size());
  }
}

void RejectFile::commit(int64_t pipeline_start_time_ns) {
  flush_pending_rows();
  if (find_replacement_target(path_).empty()) return writer_.commit();
  if (has_rows_) wait_for_pipeline_startup(open_time_ns_);
  const SharedOutputLock lock(path_);
  if (lock.was_modified_after(pipeline_start_time_ns)) append_existing_rows();
  writer_.commit();
  lock.update_modification_time();
}

}  // namespace hiveless
