// Makes the writers of a table take turns, from the start of a statement to its commit. Readers do not take it.
//
// Each name is one byte of a lock file, at the offset of its hash, so a table need not exist to be locked.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "io/file.hpp"

namespace hiveless {

enum class WriterLockMode : uint8_t { shared, exclusive };

// Waits for all of `names`, and returns the file whose closing releases them. `check_cancelled` may be empty.
File acquire_writer_locks(const std::string& lock_path, const std::map<std::string, WriterLockMode>& names,
                          const std::function<void()>& check_cancelled);

}  // namespace hiveless
