#include "catalog/commit/journal.hpp"

#include <unistd.h>

#include <cerrno>
#include <ranges>
#include <set>

#include "catalog/commit/staging_directory.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "io/directory.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kJournalHeader = "hiveless journal 1";

// The journal is a sequence of NUL-terminated fields: the header, the commit record, and two paths for each rename.
Journal read_journal(const std::string& directory) {
  const std::string path = get_journal_path(directory);
  const std::string bytes = read_file_bytes(path);
  std::vector<std::string_view> fields;
  for (const auto field : std::views::split(bytes, '\0')) fields.emplace_back(field);
  if (fields.size() < 3 || fields.size() % 2 == 0 || fields[0] != kJournalHeader || !fields.back().empty()) {
    throw Error(path + " is damaged, or was written by a later release");
  }
  Journal journal{.commit_record = std::string(fields[1])};
  for (size_t i = 2; i + 1 < fields.size(); i += 2) {
    journal.renames.push_back({std::string(fields[i]), std::string(fields[i + 1])});
  }
  return journal;
}

}  // namespace

std::string get_journal_path(const std::string& directory) {
  return join_path(join_path(directory, kStagingArea), "journal");
}

std::string encode_journal(const Journal& journal) {
  std::string bytes;
  const auto append_field = [&](std::string_view field) { bytes.append(field).push_back('\0'); };
  append_field(kJournalHeader);
  append_field(journal.commit_record);
  for (const JournalRename& rename : journal.renames) {
    append_field(rename.from);
    append_field(rename.to);
  }
  return bytes;
}

void check_contained_path(const std::string& directory, std::string_view relative_path) {
  std::string path = directory;
  for (const auto component : std::views::split(relative_path, '/')) {
    const std::string_view name(component);
    if (name == ".." || (path.size() > directory.size() && is_symbolic_link(path))) {
      throw Error(format_text("cannot change {} in {}: a symbolic link or `..` on its path could lead elsewhere",
                              quote_for_message(relative_path), directory));
    }
    path = join_path(path, name);
  }
}

void sync_paths(const std::string& directory, std::span<const std::string> paths) {
  if (paths.size() > kMaxSeparateSyncs) return sync_file_system(directory);
  for (const std::string& path : paths) sync_path(path);
}

void sync_renames(const std::string& directory, std::span<const JournalRename> renames) {
  std::set<std::string_view> parents;
  for (size_t i = 0; i < renames.size() && parents.size() <= kMaxSeparateSyncs; ++i) {
    parents.insert(parent_path(renames[i].to));
    if (!is_within(renames[i].from, kStagingArea)) parents.insert(parent_path(renames[i].from));
  }
  if (parents.size() > kMaxSeparateSyncs) return sync_file_system(directory);
  for (const std::string_view parent : parents) {
    // After an undo, the directories that the commit added are gone.
    if (const std::string path = join_path(directory, parent); path_exists(path)) sync_path(path);
  }
}

void undo_renames(const std::string& directory, std::span<const JournalRename> renames) {
  for (const JournalRename& rename : std::views::reverse(renames)) {
    const std::string from = join_path(directory, rename.from);
    const std::string to = join_path(directory, rename.to);
    if (path_exists(from) || !path_exists(to)) continue;
    check_contained_path(directory, rename.from);
    check_contained_path(directory, rename.to);
    move_path(to, from);
  }
  sync_renames(directory, renames);
}

void remove_journal(const std::string& directory) {
  const std::string path = get_journal_path(directory);
  if (unlink(path.c_str()) != 0) {
    if (errno == ENOENT) return;
    throw_system_error("remove", path);
  }
  sync_path(std::string(parent_path(path)));
}

void recover_directory(const std::string& directory) {
  if (!path_exists(join_path(directory, kStagingArea))) return;
  check_contained_path(directory, join_path(kStagingArea, "journal"));
  if (path_exists(get_journal_path(directory))) {
    try {
      const Journal journal = read_journal(directory);
      if (journal.commit_record.empty() || !path_exists(join_path(directory, journal.commit_record))) {
        undo_renames(directory, journal.renames);
      }
      remove_journal(directory);
    } catch (const Error& error) {
      throw Error(format_text("a write to {} was interrupted, and cannot be rolled back: {}", directory, error.what()));
    }
  }
  remove_stale_staging(directory);
}

std::optional<File> lock_for_reading(const std::string& directory) {
  while (true) {
    if (auto lock = lock_directory(directory, DirectoryLock::shared);
        !lock || !path_exists(get_journal_path(directory))) {
      return lock;
    }
    if (const auto lock = lock_directory(directory, DirectoryLock::exclusive)) recover_directory(directory);
  }
}

}  // namespace hiveless
