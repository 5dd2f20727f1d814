// One memory budget per query, shared by the operators that hold rows.
#pragma once

#include <cstddef>
#include <mutex>

namespace hiveless {

// Half of the limit is divided into equal guaranteed minimums, one per expected reservation, so that an operator that
// starts early cannot starve the others. The rest goes to whichever operator requests it. Thread-safe.
class MemoryManager {
 public:
  MemoryManager(size_t limit_bytes, size_t reservation_count);

 private:
  friend class MemoryReservation;

  std::mutex mutex_;
  size_t minimum_bytes_;
  size_t unclaimed_minimum_count_;
  size_t available_bytes_;
};

// An operator's share of the budget. The operator spills to stay within it. It starts at the guaranteed minimum.
class MemoryReservation {
 public:
  explicit MemoryReservation(MemoryManager& manager);
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;
  ~MemoryReservation() { shrink_to(0); }

  size_t get_bytes() const { return bytes_; }

  // Grows to at least `bytes` if they are available, and returns whether it did.
  bool try_grow_to(size_t bytes);
  // Takes all available memory and returns the new size. For the sink of the pipeline that is about to run.
  size_t grow_to_available();
  // Returns anything above `bytes` to the manager.
  void shrink_to(size_t bytes);

 private:
  MemoryManager& manager_;
  size_t bytes_ = 0;
};

}  // namespace hiveless
