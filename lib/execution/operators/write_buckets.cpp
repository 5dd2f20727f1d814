// Writes rows to a fixed number of files, equal keys to the same file.
#include <array>
#include <deque>
#include <filesystem>

#include "common/format.hpp"
#include "execution/key_encoder.hpp"
#include "execution/operators/operators.hpp"
#include "storage/inline_xxhash.hpp"

namespace hiveless {
namespace {

constexpr size_t kBucketWriteBytes = size_t{32} << 10;

// Unlike the hash tables' hash, this one is the same in every process.
size_t get_bucket(std::string_view key, size_t buckets) { return XXH3_64bits(key.data(), key.size()) % buckets; }

// Files left by an earlier run with more buckets would be read as part of this one.
void make_empty_directory(const std::string& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  const bool empty = !error && std::filesystem::is_empty(directory, error);
  if (error) throw Error(format_text("cannot use the folder {}: {}", directory, error.message()));
  if (!empty) throw UsageError(format_text("the folder {} is not empty", directory));
}

// Takes rows in input order, each as its bucket's number and its text.
class BucketFiles : public OutputSink {
 public:
  BucketFiles(const WriteBucketsNode& options, const Schema& schema, QueryContext& context)
      : pending_(options.bucket_count) {
    make_empty_directory(options.directory);
    for (size_t bucket = 0; bucket < options.bucket_count; ++bucket) {
      OutputOptions output;
      output.path = format_text("{}/{}.csv", options.directory, bucket);
      output.format = Format::csv;
      output.separator = ',';
      writers_.emplace_back(output, get_all_columns(schema), ',', context);
    }
  }

  const RowEncoder& encoder() const { return writers_.front().encoder(); }

  void write(std::string_view bytes, size_t /*rows*/) override {
    for (ByteReader reader(bytes); !reader.done();) {
      const auto bucket = reader.get<uint32_t>();
      Pending& pending = pending_[bucket];
      pending.text.append(reader.text());
      ++pending.rows;
      if (pending.text.size() >= kBucketWriteBytes) flush(bucket);
    }
  }

  void commit() {
    for (size_t bucket = 0; bucket < writers_.size(); ++bucket) flush(bucket);
    for (TableWriter& writer : writers_) writer.commit();
  }

 private:
  struct Pending {
    std::string text;
    size_t rows = 0;
  };

  void flush(size_t bucket) {
    Pending& pending = pending_[bucket];
    writers_[bucket].write(pending.text, std::exchange(pending.rows, 0));
    pending.text.clear();
  }

  std::deque<TableWriter> writers_;
  std::vector<Pending> pending_;
};

class WriteBucketsOperator : public Operator {
 public:
  WriteBucketsOperator(const WriteBucketsNode& write, const OperatorSetup& setup)
      : bucket_count_(write.bucket_count),
        key_encoder_(setup.get_input_columns(), write.keys, KeyFormat::text, ','),
        files_(write, get_schema(setup.get_input_columns()), setup.context.query) {}

  OutputSink* get_output_sink() override { return &files_; }
  void finish_input() override { files_.commit(); }

  void consume(Batch& batch, Selection rows, Task& task) override {
    const StringSpan keys = key_encoder_.encode(batch, rows);
    const StringSpan texts = files_.encoder().encode(batch, rows);
    Buffer line;
    for (size_t i = 0; i < texts.size(); ++i) {
      line.clear();
      files_.encoder().append_encoded(std::array{texts.subspan(i, 1)}, line);
      task.output.put(static_cast<uint32_t>(get_bucket(keys.empty() ? kEmptyText : keys[i], bucket_count_)));
      task.output.put_text(line.view());
    }
    task.output_row_count += texts.size();
  }

 private:
  size_t bucket_count_;
  KeyEncoder key_encoder_;
  BucketFiles files_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(const WriteBucketsNode& write, const OperatorSetup& setup) {
  return std::make_unique<WriteBucketsOperator>(write, setup);
}

}  // namespace hiveless
