// Window functions. Rows stay in input order; only their keys and arguments are sorted.
//
// Those narrow items are hash-partitioned into buckets, each of which one thread sorts and evaluates within its
// cache. The buckets that are too large for that, as with one large partition, go through the external sort and are
// evaluated by all threads.
#include <mutex>

#include "execution/key_encoder.hpp"
#include "execution/operators/operators.hpp"
#include "execution/sort_key.hpp"
#include "execution/window/bucket_item.hpp"
#include "execution/window/evaluator.hpp"
#include "execution/window/partition_sort.hpp"
#include "execution/window/window_results.hpp"
#include "storage/hash.hpp"

namespace hiveless::window {
namespace {

constexpr int kBucketBits = 8;
// The results take the memory of the groups of buckets that are evaluated, which is cheaper than new pages.
constexpr size_t kBucketGroupCount = 8;

std::unique_ptr<Evaluator> make_evaluator(const EvaluatorSetup& setup) {
  const WindowFunction* function = setup.call.function;
  if (function == nullptr) return make_aggregate_evaluator(setup);
  return function->is_ranking() ? make_ranking_evaluator(setup) : make_navigation_evaluator(setup);
}

class WindowOperator : public Operator {
 public:
  WindowOperator(const WindowNode& window, const OperatorSetup& setup)
      : setup_(setup),
        partition_encoder_(setup.get_input_columns(), window.partition_keys, KeyFormat::grouping,
                           get_input_separator(setup.node)),
        sort_encoder_(setup.get_input_columns(), window.sort_keys),
        program_(window, setup.get_input_columns(), setup.context.is_lenient),
        layout_(make_row_layout(setup.get_input_columns(), setup.required)),
        rows_(setup.context.memory),
        record_reservation_(setup.context.memory),
        sort_reservation_(setup.context.memory),
        result_reservation_(setup.context.memory),
        records_(std::make_unique<BucketStore>(record_reservation_,
                                               window.partition_keys.empty() ? 1 : size_t{1} << kBucketBits,
                                               setup.get_thread_count(), kBucketGroupCount)) {}

  bool requires_order() const override { return true; }

  void consume(Batch& batch, Selection rows, Task& task) override {
    if (rows.empty()) {
      batch.commit_rows();
      rows_.append(task, {});
      return;
    }
    const StringSpan partition_keys = partition_encoder_.encode(batch, rows);
    const StringSpan sort_keys = sort_encoder_.encode(batch, rows);
    const StringSpan arguments = program_.encode_arguments(batch, rows);
    const StringSpan stored_rows = layout_.encode(batch, rows);
    batch.commit_rows();
    const uint64_t first_index = rows_.append(task, stored_rows, batch.get_raw_fields());
    add_records(task.worker, first_index, partition_keys, sort_keys, arguments, batch.arena());
  }

  size_t get_memory_bytes() const override { return rows_.get_memory_bytes() + records_->get_memory_bytes(); }

  void finish_input() override {
    if (rows_.get_row_count() == 0) return;
    sort_encoder_.check_ranked_values();
    for (const CompiledCall& call : program_.get_calls()) {
      if (call.function == nullptr) call.aggregate.function->check_input();
    }
    records_->finish_writing();
    WindowResults results(get_schema(setup_.node.get_defined_columns()), rows_.get_row_count(), result_reservation_,
                          setup_.get_thread_count());
    const std::vector<size_t> large_buckets = evaluate_small_buckets(results);
    if (!large_buckets.empty()) evaluate_large_buckets(large_buckets, results);
    records_.reset();
    record_reservation_.shrink_to(0);
    sort_reservation_.shrink_to(0);
    results.emit_rows(rows_, layout_, setup_);
  }

 private:
  struct alignas(64) Worker {
    explicit Worker(const WindowProgram& program) : cache(program), sort(program.reads_peers()) {}

    BlockCache cache;
    PartitionSort sort;
    Arena bucket_arena;
    Arena block_arena;
  };

  void add_records(size_t worker, uint64_t first_index, StringSpan partition_keys, StringSpan sort_keys,
                   StringSpan arguments, Arena& arena) {
    const size_t row_count = arguments.size();
    const auto buckets = make_filled_array<uint32_t>(row_count, 0, arena);
    if (partition_keys.empty()) {
      partition_keys = make_filled_array(row_count, kEmptyText, arena);
    } else {
      const Hashes hashes = hash_keys(partition_keys, arena);
      for (size_t i = 0; i < row_count; ++i) buckets[i] = static_cast<uint32_t>(hashes[i] >> (64 - kBucketBits));
    }
    BucketStore::Writer& writer = records_->get_writer(worker);
    for (size_t i = 0; i < row_count; ++i) {
      append_bucket_item(writer, buckets[i], first_index + i, partition_keys[i], sort_keys[i], arguments[i]);
    }
  }

  size_t get_task_thread_count() const {
    return rows_.get_row_count() <= SortedBlock::kMaxRowCount ? 1 : setup_.get_thread_count();
  }

  // Evaluates blocks[first] to blocks[end - 1].
  void evaluate_blocks(std::span<const SortedBlock> blocks, size_t first, size_t end, size_t worker_index,
                       Worker& worker, WindowResults& results) const {
    worker.cache.set_blocks(blocks);
    std::vector<std::unique_ptr<Evaluator>> evaluators;
    for (const CompiledCall& call : program_.get_calls()) {
      evaluators.push_back(make_evaluator({program_, call, worker.cache}));
    }
    for (const SortedBlock& block : blocks.subspan(first, end - first)) {
      throw_if_cancelled();
      worker.block_arena.reset();
      const std::shared_ptr<LoadedBlock> loaded = worker.cache.load_block(block.first_index);
      OutputBlock output(*loaded, worker.block_arena);
      std::vector<Vector> columns;
      for (const auto& evaluator : evaluators) columns.push_back(evaluator->evaluate_block(output));
      results.add_results(worker_index, loaded->get_ordinals(), std::move(columns));
    }
  }

  // Returns the buckets that are too large for one thread or for its share of the memory.
  std::vector<size_t> evaluate_small_buckets(WindowResults& results) {
    constexpr size_t kMinLargeRowCount = size_t{1} << 17;
    const size_t thread_count = get_task_thread_count();
    const size_t max_row_count = std::max(rows_.get_row_count() / (4 * thread_count), kMinLargeRowCount);
    std::vector<Worker> workers;
    while (workers.size() < thread_count) workers.emplace_back(program_);
    std::mutex mutex;
    std::vector<size_t> large_buckets;
    run_unordered_tasks(thread_count, records_->get_bucket_count(), [&](size_t worker_index, size_t bucket) {
      const size_t row_count = records_->count_items(bucket);
      if (row_count == 0 ||
          (row_count <= max_row_count && try_evaluate_bucket(bucket, worker_index, workers[worker_index], results))) {
        return records_->release_bucket(bucket);
      }
      const std::scoped_lock lock(mutex);
      large_buckets.push_back(bucket);
    });
    return large_buckets;
  }

  // Returns false, having added no result, if the bucket does not fit the thread's share of the memory.
  bool try_evaluate_bucket(size_t bucket, size_t worker_index, Worker& worker, WindowResults& results) {
    const std::vector<BucketStore::Piece> pieces = records_->list_pieces(bucket);
    size_t item_bytes = 0;
    size_t fixed_bytes = records_->count_items(bucket) * RecordSort::kBytesPerRecord;
    for (const BucketStore::Piece& piece : pieces) {
      item_bytes += piece.size;
      fixed_bytes += piece.memory == nullptr ? piece.size : 0;
    }
    const auto try_reserve = [&](size_t grouped_bytes) {
      return sort_reservation_.try_grow_to((fixed_bytes + grouped_bytes) * get_task_thread_count());
    };
    if (!try_reserve(item_bytes)) return false;
    worker.bucket_arena.reset();
    std::vector<std::string_view> items;
    for (const BucketStore::Piece& piece : pieces) items.push_back(BucketStore::read_piece(piece, worker.bucket_arena));
    std::vector<SortedBlock> blocks;
    const auto evaluate_partitions = [&](std::span<const SortEntry> sorted, std::span<const uint8_t> flags) {
      blocks.clear();
      append_blocks(0, sorted, flags, blocks);
      link_blocks(blocks);
      evaluate_blocks(blocks, 0, blocks.size(), worker_index, worker, results);
    };
    return worker.sort.try_sort_partitions(items, try_reserve, evaluate_partitions);
  }

  // Each thread takes one contiguous range of blocks, because an evaluator's first frame may be expensive.
  void evaluate_large_buckets(std::span<const size_t> buckets, WindowResults& results) {
    std::vector<SortedBlock> blocks = sort_buckets(buckets);
    sort_reservation_.shrink_to(0);
    link_blocks(blocks);
    const size_t task_count = std::min(get_task_thread_count(), blocks.size());
    run_unordered_tasks(task_count, task_count, [&](size_t worker_index, size_t task) {
      Worker worker(program_);
      evaluate_blocks(blocks, blocks.size() * task / task_count, blocks.size() * (task + 1) / task_count, worker_index,
                      worker, results);
    });
  }

  std::vector<SortedBlock> sort_buckets(std::span<const size_t> buckets) {
    Sorter sorter(sort_reservation_.grow_to_available(), setup_.get_thread_count());
    std::vector<PerThread<Arena>> arenas(setup_.get_thread_count());
    for (const size_t bucket : buckets) {
      const std::vector<BucketStore::Piece> pieces = records_->list_pieces(bucket);
      run_unordered_tasks(get_task_thread_count(), pieces.size(), [&](size_t worker, size_t index) {
        arenas[worker].reset();
        const std::string_view items = BucketStore::read_piece(pieces[index], arenas[worker]);
        for (const char* next = items.begin(); next != items.end();) {
          const BucketItem item = take_bucket_item(next);
          sorter.add(worker, item.get_key(), item.ordinal, item.arguments);
        }
      });
    }
    records_.reset();
    sort_reservation_.shrink_to(sorter.get_memory_bytes());
    return read_sorted_blocks(sorter);
  }

  // The blocks take over the reservation of the records.
  std::vector<SortedBlock> read_sorted_blocks(Sorter& sorter) {
    std::vector<SortedBlock> all_blocks;
    std::atomic<size_t> memory_bytes = 0;
    OrderedSection boundary_section;
    Buffer last_key;
    int64_t row_count = 0;
    const auto store_range = [&](Task& task, std::span<const SortEntry> sorted, Arena& scratch) {
      const auto flags = scratch.allocate_array<uint8_t>(sorted.size());
      compute_flags(sorted, program_.reads_peers(), flags);
      int64_t first_index = 0;
      task.run_in_order(boundary_section, [&] {
        flags[0] = compare_window_keys(last_key.empty() ? kEmptyText : last_key.view(), Record(sorted[0].record).key(),
                                       program_.reads_peers());
        last_key.clear();
        last_key.append(Record(sorted.back().record).key());
        first_index = std::exchange(row_count, row_count + std::ssize(sorted));
      });
      const auto blocks = std::make_shared<std::vector<SortedBlock>>();
      append_blocks(first_index, sorted, flags, *blocks);
      for (SortedBlock& block : *blocks) {
        block.store_rows();
        if (record_reservation_.try_grow_to(memory_bytes += block.stored.capacity())) continue;
        memory_bytes -= block.stored.capacity();
        block.spilled = SpillBlock(std::exchange(block.stored, {}));
      }
      task.add_commit_callback([&all_blocks, blocks] { std::ranges::move(*blocks, std::back_inserter(all_blocks)); });
    };
    sorter.read(store_range, nullptr);
    return all_blocks;
  }

  const OperatorSetup setup_;
  KeyEncoder partition_encoder_;
  SortKeyEncoder sort_encoder_;
  WindowProgram program_;
  RowLayout layout_;
  RowStore rows_;
  MemoryReservation record_reservation_;
  MemoryReservation sort_reservation_;
  MemoryReservation result_reservation_;
  std::unique_ptr<BucketStore> records_;
};

}  // namespace
}  // namespace hiveless::window

namespace hiveless {

std::unique_ptr<Operator> make_operator(const WindowNode& window, const OperatorSetup& setup) {
  return std::make_unique<window::WindowOperator>(window, setup);
}

}  // namespace hiveless
