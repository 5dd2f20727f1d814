#include "memory/memory_manager.hpp"

#include <algorithm>
#include <utility>

namespace hiveless {

MemoryManager::MemoryManager(size_t limit_bytes, size_t reservation_count)
    : minimum_bytes_(limit_bytes / 2 / std::max<size_t>(reservation_count, 1)),
      unclaimed_minimum_count_(reservation_count),
      available_bytes_(limit_bytes - reservation_count * minimum_bytes_) {}

MemoryReservation::MemoryReservation(MemoryManager& manager) : manager_(manager) {
  const std::scoped_lock lock(manager_.mutex_);
  if (manager_.unclaimed_minimum_count_ == 0) return;
  --manager_.unclaimed_minimum_count_;
  bytes_ = manager_.minimum_bytes_;
}

bool MemoryReservation::try_grow_to(size_t bytes) {
  const std::scoped_lock lock(manager_.mutex_);
  if (bytes <= bytes_) return true;
  if (bytes - bytes_ > manager_.available_bytes_) return false;
  manager_.available_bytes_ -= bytes - bytes_;
  bytes_ = bytes;
  return true;
}

size_t MemoryReservation::grow_to_available() {
  const std::scoped_lock lock(manager_.mutex_);
  return bytes_ += std::exchange(manager_.available_bytes_, 0);
}

void MemoryReservation::shrink_to(size_t bytes) {
  const std::scoped_lock lock(manager_.mutex_);
  if (bytes >= bytes_) return;
  manager_.available_bytes_ += bytes_ - bytes;
  bytes_ = bytes;
}

}  // namespace hiveless
