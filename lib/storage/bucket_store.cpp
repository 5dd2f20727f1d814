#include "storage/bucket_store.hpp"

#include <algorithm>
#include <bit>

namespace hiveless {

void BucketStore::Writer::close_chunk(size_t bucket) {
  Cursor& cursor = cursors_[bucket];
  if (cursor.next != cursor.start) {
    pieces_[bucket].push_back({.memory = cursor.start, .size = static_cast<uint32_t>(cursor.next - cursor.start)});
  }
  cursor = {.item_count = cursor.item_count};
}

// Chunks grow with the total size, so that the last ones of all buckets leave at most an eighth of it unused.
void BucketStore::Writer::add_chunk(size_t bucket, size_t item_size) {
  constexpr size_t kMinChunkBytes = 256;
  constexpr size_t kMaxChunkBytes = size_t{16} << 10;
  constexpr size_t kMinSlabBytes = size_t{16} << 10;
  constexpr size_t kMaxSlabBytes = size_t{1} << 20;  // the largest MemoryBlock that is pooled
  if (item_size >> 31 != 0) throw Error("one window row is larger than the limit of 2 GB");
  close_chunk(bucket);
  SlabGroup& group = slab_groups_[bucket / store_.group_size_];
  const size_t bytes_per_bucket = group.bytes / store_.group_size_;
  const size_t preferred_bytes = std::clamp(bytes_per_bucket / 8, kMinChunkBytes, kMaxChunkBytes);
  const size_t capacity = std::max<size_t>(preferred_bytes / item_size, 1) * item_size;
  if (capacity + kPadding > group.unused.size()) {
    const auto get_slab_bytes = [&] {
      return std::max(std::clamp(std::bit_floor(group.bytes / 4), kMinSlabBytes, kMaxSlabBytes), capacity + kPadding);
    };
    // An earlier spill would write pieces of one or two items, whose list takes more memory than it frees.
    const bool has_full_chunks = bytes_per_bucket >= 4 * kMinChunkBytes;
    if (!store_.reservation_.try_grow_to(store_.memory_bytes_ + get_slab_bytes()) && has_full_chunks) spill_chunks();
    const MemoryBlock& slab = group.slabs.emplace_back(get_slab_bytes());
    group.unused = {slab.data(), slab.size()};
    group.bytes += slab.size();
    if (slab.size() == kMaxSlabBytes) store_.has_large_slabs_ = true;
    store_.memory_bytes_ += slab.size();
  }
  Cursor& cursor = cursors_[bucket];
  cursor.start = cursor.next = group.unused.data();
  cursor.limit = cursor.start + capacity;
  group.unused = group.unused.subspan(capacity + kPadding);
}

void BucketStore::Writer::free_slabs(SlabGroup& group) { store_.memory_bytes_ -= std::exchange(group, {}).bytes; }

// Writes the chunks bucket by bucket, so that each bucket is read in few pieces.
void BucketStore::Writer::spill_chunks() {
  constexpr size_t kBlockBytes = size_t{1} << 20;
  Buffer pending;
  const SpillBlock* block = nullptr;  // the one that `pending` becomes
  const auto flush = [&] {
    blocks_.back() = SpillBlock(pending);
    pending.clear();
  };
  std::vector<Piece> chunks;
  for (size_t bucket = 0; bucket < cursors_.size(); ++bucket) {
    close_chunk(bucket);
    std::vector<Piece>& pieces = pieces_[bucket];
    const auto first_chunk =
        std::ranges::partition_point(pieces, [](const Piece& piece) { return piece.memory == nullptr; });
    chunks.assign(first_chunk, pieces.end());
    pieces.erase(first_chunk, pieces.end());
    for (const Piece& chunk : chunks) {
      if (!pending.empty() && pending.size() + chunk.size + kPadding > kBlockBytes) flush();
      if (pending.empty()) block = &blocks_.emplace_back();
      if (pieces.empty() || pieces.back().block != block) {
        pieces.push_back({.block = block, .offset = static_cast<uint32_t>(pending.size())});
      }
      pieces.back().size += chunk.size;
      pending.append({chunk.memory, chunk.size});
    }
  }
  if (!pending.empty()) flush();
  for (SlabGroup& group : slab_groups_) free_slabs(group);
  if (store_.has_large_slabs_) release_idle_blocks();
}

BucketStore::BucketStore(MemoryReservation& reservation, size_t bucket_count, size_t thread_count, size_t group_count)
    : reservation_(reservation),
      bucket_count_(bucket_count),
      group_size_((bucket_count + group_count - 1) / group_count),
      released_counts_(group_count) {
  while (writers_.size() < thread_count) writers_.emplace_back(*this).slab_groups_.resize(group_count);
}

BucketStore::~BucketStore() {
  writers_.clear();
  if (has_large_slabs_) release_idle_blocks();
}

BucketStore::Writer& BucketStore::get_writer(size_t worker) {
  Writer& writer = writers_[worker];
  writer.cursors_.resize(bucket_count_);
  writer.pieces_.resize(bucket_count_);
  return writer;
}

void BucketStore::finish_writing() {
  for (Writer& writer : writers_) {
    for (size_t bucket = 0; bucket < writer.cursors_.size(); ++bucket) writer.close_chunk(bucket);
  }
}

size_t BucketStore::count_items(size_t bucket) const {
  size_t count = 0;
  for (const Writer& writer : writers_) count += writer.cursors_.empty() ? 0 : writer.cursors_[bucket].item_count;
  return count;
}

std::vector<BucketStore::Piece> BucketStore::list_pieces(size_t bucket) const {
  std::vector<Piece> pieces;
  for (const Writer& writer : writers_) {
    if (!writer.pieces_.empty()) pieces.append_range(writer.pieces_[bucket]);
  }
  return pieces;
}

void BucketStore::release_bucket(size_t bucket) {
  const size_t group = bucket / group_size_;
  if (++released_counts_[group] < group_size_) return;
  for (Writer& writer : writers_) writer.free_slabs(writer.slab_groups_[group]);
}

std::string_view BucketStore::read_piece(const Piece& piece, Arena& arena) {
  if (piece.memory != nullptr) return {piece.memory, piece.size};
  char* bytes = arena.allocate(piece.size);
  piece.block->read(piece.offset, piece.size, bytes);
  return {bytes, piece.size};
}

}  // namespace hiveless
