// The undo log of a commit, and recovery from it.
//
// A commit is a list of renames within a directory. The journal lists them before the first is made, and exists only
// while its writer holds the directory's exclusive lock, so whoever gets the lock and finds one has to recover.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"

namespace hiveless {

// The subdirectory that holds the journal and each writer's staging directory. It is removed when it is empty.
inline constexpr std::string_view kStagingArea = "_hiveless-staging";

// Both paths are relative to the journal's directory. Before the rename, `from` exists and `to` does not.
struct JournalRename {
  std::string from;
  std::string to;
};

struct Journal {
  // For a commit of several directories: a file, relative to this directory, whose existence means that it is complete.
  // A commit of one directory has none, and is complete once its journal is removed.
  std::string commit_record{};
  std::vector<JournalRename> renames{};
};

std::string get_journal_path(const std::string& directory);
std::string encode_journal(const Journal& journal);

// Throws if a directory between `directory` and `relative_path` is a symbolic link, or if the path has `..`.
void check_contained_path(const std::string& directory, std::string_view relative_path);

// Makes the effect of `renames`, or of their reversal, durable outside the staging area.
void sync_renames(const std::string& directory, std::span<const JournalRename> renames);
// Syncs each of `paths` or, if that is likely to be faster, the file system of `directory`.
void sync_paths(const std::string& directory, std::span<const std::string> paths);
inline constexpr size_t kMaxSeparateSyncs = 48;

// Reverts those of `renames` that were made, durably. It can be repeated after an interruption.
void undo_renames(const std::string& directory, std::span<const JournalRename> renames);
// Removes the journal durably, if there is one.
void remove_journal(const std::string& directory);

// Completes or reverts an interrupted commit, and removes the staging directories of dead writers. The caller holds the
// exclusive lock of `directory`.
void recover_directory(const std::string& directory);

// Returns the shared lock of `directory`, with no commit in progress or interrupted; empty if the directory is missing.
std::optional<File> lock_for_reading(const std::string& directory);

}  // namespace hiveless
