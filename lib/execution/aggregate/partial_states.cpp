#include "execution/aggregate/partial_states.hpp"

#include <algorithm>
#include <map>

#include "common/limits.hpp"
#include "formats/text.hpp"
#include "plan/partial_format.hpp"

namespace hiveless {
namespace {

// A state starts with this, or with 1 plus the index of the aggregate whose distinct value it holds.
constexpr uint16_t kGroupStateKind = 0;

// Key columns only route a row to a merger, so they may lose whatever would keep it from being one line of text.
Vector make_routing_text(const Vector& keys, Arena& arena) {
  const auto texts = arena.allocate_array<std::string_view>(keys.size);
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::string_view key = keys.text[i];
    const bool is_printable = std::ranges::all_of(key, [](unsigned char byte) { return byte >= ' '; }) && is_utf8(key);
    texts[i] = is_printable ? key : arena.copy(escape_unprintable(key));
  }
  return make_text_vector(texts, kUntypedTextType, keys.nulls);
}

}  // namespace

void write_partial_states(GroupedStates& states, const KeyEncoder& key_encoder, BatchEmitter& emitter,
                          const RowLayout& layout, Sorter& sorter) {
  const auto add_rows = [&](size_t worker, uint16_t kind, StringSpan keys, std::span<const uint64_t> ordinals,
                            const auto& serialize) {
    MemoryBatch& batch = emitter.begin_memory_batch(worker, keys.size());
    Arena& arena = batch.arena();
    for (const Vector& key : key_encoder.decode(keys, arena)) batch.columns.push_back(make_routing_text(key, arena));
    const auto texts = arena.allocate_array<std::string_view>(keys.size());
    Buffer bytes;
    for (size_t i = 0; i < keys.size(); ++i) {
      bytes.clear();
      bytes.put(kind);
      bytes.put_text(keys[i]);
      serialize(i, bytes);
      texts[i] = encode_with_checksum(bytes, arena);
      if (texts[i].size() + keys[i].size() > kMaxRowBytes) {
        throw Error("a group's partial state is longer than the limit of 64 MB a row; use smaller splits");
      }
    }
    batch.columns.push_back(make_text_vector(texts));
    const StringSpan payloads = layout.encode(batch, batch.rows());
    for (size_t i = 0; i < payloads.size(); ++i) {
      bytes.clear();
      bytes.put(std::byteswap(ordinals[i]));
      sorter.add(worker, bytes.view(), kind, payloads[i]);
    }
  };
  states.finish_distinct_values([&](size_t worker, const GroupedStates::DistinctValues& distinct, Arena& /*scratch*/) {
    add_rows(worker, distinct.aggregate_index + 1, distinct.keys, distinct.ordinals,
             [&](size_t i, Buffer& output) { output.append(distinct.values[i]); });
  });
  states.get_table().finish([&](size_t worker, const AggregateHashTable::Groups& groups, Arena& /*scratch*/) {
    add_rows(worker, kGroupStateKind, groups.keys, groups.first_ordinals,
             [&](size_t i, Buffer& output) { states.serialize_states(groups.states[i], output); });
  });
}

void merge_partial_states(Batch& batch, Selection rows, const Task& task, std::span<const CompiledAggregate> aggregates,
                          OrdinalGenerator& ordinal_generator, GroupedStates& states) {
  struct Entries {
    std::vector<std::string_view> keys;
    std::vector<uint64_t> ordinals;
    std::vector<std::string_view> payloads;
  };
  std::map<size_t, Entries> entries_by_kind;
  Arena& arena = batch.arena();
  const StringSpan texts = batch.get_text(batch.schema().size() - 1, rows);
  const auto ordinals = ordinal_generator.generate(rows.size(), task, arena);
  for (size_t i = 0; i < rows.size(); ++i) {
    // Partial results that were concatenated repeat their header.
    if (texts[i] == batch.schema().back().name) continue;
    const std::string_view bytes = decode_with_checksum(texts[i], arena).value_or("");
    const size_t kind = bytes.size() >= sizeof(uint16_t) ? load<uint16_t>(bytes.data()) : SIZE_MAX;
    if (kind > aggregates.size() || (kind != kGroupStateKind && !aggregates[kind - 1].is_distinct)) {
      batch.report_error(
          rows[i], {.kind = RowErrorKind::unreadable, .problem = "the saved state is damaged, or is of another query"});
      continue;
    }
    ByteReader reader(bytes.substr(sizeof(uint16_t)));
    Entries& entries = entries_by_kind[kind];
    entries.keys.push_back(reader.text());
    entries.ordinals.push_back(ordinals[i]);
    entries.payloads.push_back(reader.rest());
  }
  batch.commit_rows();
  for (const auto& [kind, entries] : entries_by_kind) {
    if (kind == kGroupStateKind) {
      states.add_serialized_states(task.worker, entries.keys, entries.ordinals, entries.payloads, arena);
    } else {
      states.add_distinct_values(task.worker, {kind - 1, entries.keys, entries.ordinals, entries.payloads}, arena);
    }
  }
}

}  // namespace hiveless
