// Converts between GroupedStates and the rows of partial results.
#pragma once

#include "execution/aggregate/grouped_states.hpp"
#include "execution/batch_emitter.hpp"
#include "execution/key_encoder.hpp"

namespace hiveless {

// Adds a row to `sorter` for each group, and one for each value of a DISTINCT aggregate. `layout` stores all columns of
// the emitter's batches.
void write_partial_states(GroupedStates& states, const KeyEncoder& key_encoder, BatchEmitter& emitter,
                          const RowLayout& layout, Sorter& sorter);

// Merges such rows into `states`. Commits the batch.
void merge_partial_states(Batch& batch, Selection rows, const Task& task, std::span<const CompiledAggregate> aggregates,
                          OrdinalGenerator& ordinal_generator, GroupedStates& states);

}  // namespace hiveless
