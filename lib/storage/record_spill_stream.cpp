#include "storage/record_spill_stream.hpp"

#include "common/check.hpp"
#include "storage/hash_table.hpp"

namespace hiveless {

Records filter_by_mask(const Records& records, std::span<const uint8_t> flags, Arena& arena) {
  return {filter_by_mask(records.keys, flags, arena), filter_by_mask(records.hashes, flags, arena),
          filter_by_mask(records.ordinals, flags, arena), filter_by_mask(records.payloads, flags, arena)};
}

// The encoding of a record is: key size, payload size, ordinal, key, payload.
void RecordSpillStream::scatter(const Records& records, Selection positions, HashBits bits,
                                std::span<RecordSpillStream> streams) {
  HIVELESS_DEBUG_CHECK(streams.size() == size_t{1} << bits.count);
  const auto [keys, hashes, ordinals, payloads] = records;
  for (const uint32_t at : positions) {
    RecordSpillStream& to = streams[bits.of(hashes[at])];
    if (to.count_++ == 0) {
      to.has_ordinals_ = !ordinals.empty();
      to.has_payloads_ = !payloads.empty();
    }
    const std::string_view key = keys[at];
    const std::string_view payload = payloads.empty() ? std::string_view() : payloads[at];
    const uint64_t* ordinal = ordinals.empty() ? nullptr : &ordinals[at];
    const bool has_payload = !payloads.empty();
    to.stream_.append(2 * kMaxSizeBytes + sizeof *ordinal + key.size() + payload.size(), [&](char* end) {
      end = store_size(end, key.size());
      if (has_payload) end = store_size(end, payload.size());
      if (ordinal != nullptr) end = store(end, *ordinal);
      end = copy_padded(end, key);
      return has_payload ? copy_padded(end, payload) : end;
    });
    __builtin_prefetch(to.stream_.get_prefetch_address(), 1);
  }
}

void RecordSpillStream::append(const Records& records) {
  scatter(records, get_identity_selection(records.keys.size()), {}, {this, 1});
}

Records RecordSpillStream::decode_records(const char*& next, const char* end, Arena& arena) const {
  constexpr size_t kMaxBatchSize = 1024;
  const auto keys = arena.allocate_array<std::string_view>(kMaxBatchSize);
  const auto ordinals = arena.allocate_array<uint64_t>(kMaxBatchSize);
  const auto payloads = arena.allocate_array<std::string_view>(kMaxBatchSize);
  const bool has_ordinals = has_ordinals_;
  const bool has_payloads = has_payloads_;
  const char* at = next;
  size_t count = 0;
  for (; count < kMaxBatchSize && at != end; ++count) {
    const size_t key_size = take_size(at);
    const size_t payload_size = has_payloads ? take_size(at) : 0;
    if (has_ordinals) ordinals[count] = load<uint64_t>(take_bytes(at, sizeof(uint64_t)).data());
    keys[count] = take_bytes(at, key_size);
    payloads[count] = take_bytes(at, payload_size);
  }
  next = at;
  return {keys.first(count), hash_keys(keys.first(count), arena), ordinals.first(has_ordinals ? count : 0),
          payloads.first(has_payloads ? count : 0)};
}

size_t RecordSpillStream::read(const Visit& visit) const {
  Buffer block;
  Arena arena;
  size_t visited_count = 0;
  for (size_t index = 0; index < stream_.blocks(); ++index) {
    stream_.read(index, block);
    for (const char* next = block.data(); next != block.view().end();) {
      arena.reset();
      const Records records = decode_records(next, block.view().end(), arena);
      if (!visit(records, arena)) return visited_count;
      visited_count += records.keys.size();
    }
  }
  return visited_count;
}

std::vector<RecordSpillStream> make_spill_streams(size_t count, size_t block_bytes) {
  std::vector<RecordSpillStream> streams;
  streams.reserve(count);
  while (streams.size() < count) streams.emplace_back(block_bytes);
  return streams;
}

}  // namespace hiveless
