#include "execution/window/window_results.hpp"

#include "execution/window/window_program.hpp"
#include "io/spill_stream.hpp"
#include "storage/hash_table.hpp"

namespace hiveless::window {
namespace {

constexpr size_t kRangeBytesPerRow = 80;  // an estimate for a loaded range

constexpr size_t kMinCellBytes = 16;
constexpr uint8_t kIndirectCell = UINT8_MAX;

// A range should fit the L2 cache, but with more than kMaxRangeCount ranges the store's writes miss the cache.
int choose_range_bits(uint64_t row_count, size_t thread_memory_bytes) {
  constexpr uint64_t kMinRowCount = 1 << 10;
  constexpr uint64_t kCacheResidentRowCount = 1 << 14;
  constexpr uint64_t kMaxRangeCount = 1024;
  const uint64_t preferred_row_count =
      std::clamp(thread_memory_bytes / kRangeBytesPerRow, kMinRowCount, kCacheResidentRowCount);
  return std::bit_width(std::max(preferred_row_count, row_count / kMaxRangeCount) - 1);
}

}  // namespace

WindowResults::WindowResults(Schema fields, uint64_t row_count, MemoryReservation& reservation, size_t thread_count)
    : fields_(std::move(fields)),
      layout_(make_full_layout(fields_)),
      range_bits_(choose_range_bits(row_count, reservation.get_bytes() / thread_count)),
      store_(reservation, ((row_count - 1) >> range_bits_) + 1, thread_count),
      ranges_(store_.get_bucket_count()),
      batches_(thread_count) {}

// An item is the row's index in its range, and the size and the bytes of its results.
void WindowResults::add_results(size_t worker, std::span<const uint64_t> ordinals, std::vector<Vector> results) {
  MemoryBatch& batch = batches_[worker];
  batch.reset(fields_, ErrorPolicy::stop);
  batch.set_size(ordinals.size());
  batch.columns = std::move(results);
  const StringSpan rows = layout_.encode(batch, batch.rows());
  BucketStore::Writer& writer = store_.get_writer(worker);
  const int range_bits = range_bits_;
  const uint64_t index_mask = (uint64_t{1} << range_bits) - 1;
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string_view row = rows[i];
    const uint64_t ordinal = ordinals[i];
    char* item = writer.append_item(ordinal >> range_bits, sizeof(uint32_t) + get_size_bytes(row.size()) + row.size());
    copy_padded(store_size(store(item, static_cast<uint32_t>(ordinal & index_mask)), row.size()), row);
  }
}

// Copies each item's results to the cell of its row, so that all later passes are sequential. A cell holds their size
// and bytes or, if those do not fit, kIndirectCell and their address.
void WindowResults::load_range(size_t range_index, Range& range) const {
  const std::vector<BucketStore::Piece> pieces = store_.list_pieces(range_index);
  const size_t row_count = store_.count_items(range_index);
  size_t item_bytes = 0;
  for (const BucketStore::Piece& piece : pieces) item_bytes += piece.size;
  const size_t cell_size = std::min(std::bit_ceil(std::max(item_bytes / row_count, kMinCellBytes)), kPadding);
  char* const cells = range.arena.allocate_for_copies(row_count * cell_size);
  for (size_t i = 0; i < pieces.size(); ++i) {
    const BucketStore::Piece& later = pieces[std::min(i + 1, pieces.size() - 1)];
    if (later.memory != nullptr) prefetch_start({later.memory, later.size});
    const std::string_view items = BucketStore::read_piece(pieces[i], range.arena);
    for (const char* next = items.begin(); next != items.end();) {
      char* const cell = cells + load<uint32_t>(next) * cell_size;
      const char* const sized_results = next += sizeof(uint32_t);
      const size_t size = take_size(next);
      next += size;
      if (size >= cell_size) [[unlikely]] {
        store(store(cell, kIndirectCell), sized_results);
        continue;
      }
      for (size_t offset = 0; offset < cell_size; offset += kMinCellBytes) {
        std::memcpy(cell + offset, sized_results + offset, kMinCellBytes);
      }
    }
  }
  range.cells = cells;
  range.cell_size = cell_size;
}

// Loads the range unless another thread does or did.
WindowResults::Range& WindowResults::get_loaded_range(size_t range_index) {
  Range& range = ranges_[range_index];
  const std::scoped_lock lock(range.mutex);
  if (!range.is_loaded) load_range(range_index, range);
  range.is_loaded = true;
  return range;
}

// Loading ranges before their turn keeps threads from waiting for each other.
void WindowResults::load_ranges_until(size_t end_range_index) {
  for (size_t next = next_range_index_; next < std::min(end_range_index, ranges_.size());) {
    if (next_range_index_.compare_exchange_weak(next, next + 1)) get_loaded_range(next++);
  }
}

// Returns the parts of the ranges that hold `row_count` rows from `first_index` on.
std::vector<WindowResults::RangePart> WindowResults::load_parts(uint64_t first_index, size_t row_count) {
  const size_t range_size = size_t{1} << range_bits_;
  std::vector<RangePart> parts;
  for (size_t offset = 0; offset < row_count; offset += parts.back().row_count) {
    const size_t start = (first_index + offset) & (range_size - 1);
    parts.push_back({&get_loaded_range((first_index + offset) >> range_bits_), start,
                     std::min(row_count - offset, range_size - start)});
  }
  return parts;
}

StringSpan WindowResults::list_results(std::span<const RangePart> parts, size_t row_count, Arena& arena) {
  const auto results = arena.allocate_array<std::string_view>(row_count);
  std::string_view* next = results.data();
  for (const RangePart& part : parts) {
    const size_t cell_size = part.range->cell_size;
    const char* cell = part.range->cells + part.start * cell_size;
    for (const std::string_view* end = next + part.row_count; next != end; ++next, cell += cell_size) {
      const char* bytes = load<uint8_t>(cell) != kIndirectCell ? cell : load<const char*>(cell + 1);
      const size_t size = take_size(bytes);
      *next = {bytes, size};
    }
  }
  return results;
}

void WindowResults::emit_rows(const RowStore& rows, const RowLayout& layout, const OperatorSetup& setup) {
  if (setup.next.is_satisfied()) return;
  store_.finish_writing();
  const size_t thread_count = setup.get_thread_count();
  BatchEmitter emitter(setup);
  const auto emit_block = [&](Task& task, uint64_t first_index, StringSpan stored_rows) {
    load_ranges_until(((first_index + stored_rows.size()) >> range_bits_) + 1 + thread_count / 2);
    const std::vector<RangePart> parts = load_parts(first_index, stored_rows.size());
    RowBatch& batch = emitter.begin_row_batch(task.worker);
    const StringSpan result_rows = list_results(parts, stored_rows.size(), batch.arena());
    std::vector<Vector> results;
    for (size_t column = 0; column < fields_.size(); ++column) {
      results.push_back(layout_.decode(column, result_rows, get_identity_selection(result_rows.size()), batch.arena()));
    }
    batch.set_rows(layout, stored_rows, std::move(results));
    emitter.emit(batch, task);
    for (const RangePart& part : parts) {
      if ((part.range->emitted_count += part.row_count) >> range_bits_ != 0) part.range->arena = Arena();
    }
  };
  rows.scan(thread_count, emit_block, emitter.start_run());
  emitter.add_warnings();
}

}  // namespace hiveless::window
