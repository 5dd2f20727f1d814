#include "catalog/commit/transaction.hpp"

#include <unistd.h>

#include <algorithm>

#include "catalog/commit/trash.hpp"
#include "common/check.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "io/directory.hpp"
#include "io/permissions.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kStagedJournal = "journal";

std::string strip_directory(std::string_view path, std::string_view directory) {
  HIVELESS_CHECK(is_within(path, directory) && path.size() > directory.size());
  return std::string(path.substr(directory.size() + (directory.ends_with('/') ? 0 : 1)));
}

}  // namespace

void copy_access_control(const std::string& source_path, const std::string& path) {
  copy_access_control(source_path, File::open_to_read(path).descriptor());
}

Transaction::~Transaction() { release(); }

void Transaction::add_directory(const std::string& directory) {
  Participant& participant = participants_[directory];
  while (!participant.staging) {
    participant.was_created |= make_directory(directory);
    if (const auto lock = lock_directory(directory, DirectoryLock::exclusive)) {
      recover_directory(directory);
      participant.staging.emplace(directory);
    } else if (is_symbolic_link(directory)) {
      throw Error(directory + " is a dangling symbolic link");
    }
  }
}

Transaction::ParticipantMap::value_type& Transaction::find_participant(std::string_view path) {
  for (;; path = parent_path(path)) {
    if (const auto found = participants_.find(path); found != participants_.end()) return *found;
    HIVELESS_CHECK(path != parent_path(path));
  }
}

const std::string& Transaction::get_added_directory(const std::string& path) { return find_participant(path).first; }

std::string Transaction::allocate_name(Participant& participant) {
  return join_path(participant.staging.value().get_path(), std::to_string(participant.name_count++));
}

std::string Transaction::make_staging(const std::string& destination) {
  std::string path = allocate_name(find_participant(destination).second);
  make_directory(path);
  return path;
}

std::string Transaction::stage_file(const std::string& destination, std::string_view bytes) {
  std::string path = allocate_name(find_participant(destination).second);
  write_new_file(path, bytes);
  mark_as_written(path);
  return path;
}

// Waits for one lock at a time while holding no other, so that no order of locking can cause a deadlock.
void Transaction::lock() {
  for (auto busy = participants_.begin(); busy != participants_.end();) {
    for (auto& [directory, participant] : participants_) participant.lock.reset();
    busy->second.lock = lock_directory(busy->first, DirectoryLock::exclusive);
    if (!busy->second.lock) throw Error(busy->first + " was removed by another process");
    busy = std::ranges::find_if(participants_, [](auto& entry) {
      if (!entry.second.lock) entry.second.lock = lock_directory(entry.first, DirectoryLock::exclusive_if_free);
      return !entry.second.lock;
    });
  }
  for (const auto& [directory, participant] : participants_) {
    if (!path_exists(participant.staging.value().get_path()))
      throw Error(directory + " was replaced by another process");
    recover_directory(directory);
  }
}

void Transaction::plan_parent(const std::string& path) {
  const std::string parent(parent_path(path));
  auto& [directory, participant] = find_participant(parent);
  if (parent == directory || !participant.planned_parents.insert(parent).second) return;
  check_contained_path(directory, strip_directory(path, directory));
  if (!path_exists(parent)) move(make_staging(parent), parent);
}

void Transaction::move(const std::string& from, const std::string& to) {
  auto& [directory, participant] = find_participant(parent_path(to));
  HIVELESS_CHECK(participant.lock.has_value());
  plan_parent(to);
  participant.journal.renames.push_back({strip_directory(from, directory), strip_directory(to, directory)});
}

void Transaction::discard(const std::string& path) {
  auto& [directory, participant] = find_participant(parent_path(path));
  HIVELESS_CHECK(participant.lock.has_value());
  const std::string relative_path = strip_directory(path, directory);
  plan_parent(path);
  std::string destination;
  if (options_.trash_directory.empty()) {
    destination = allocate_name(participant);
  } else {
    // The trash keeps each file's path.
    destination =
        join_path(participant.staging.value().make_displaced_directory(options_.trash_directory), relative_path);
    make_directory(std::string(parent_path(destination)));
  }
  participant.journal.renames.push_back({relative_path, strip_directory(destination, directory)});
}

void Transaction::replace(const std::string& from, const std::string& to) {
  if (path_exists(to)) {
    copy_access_control(to, from);
    discard(to);
  }
  move(from, to);
}

// Recovery infers from a missing source that it was renamed, so the sources are durable before the journal is.
void Transaction::sync_staged_files(const std::string& directory, const Participant& participant, bool uses_journal) {
  const std::string& staging = participant.staging.value().get_path();
  const std::string source_parent = join_path(directory, parent_path(participant.journal.renames[0].from));
  std::vector<std::string> paths;
  walk_directory(staging, [&](const std::string& path, const DirectoryEntry& entry) {
    if (!entry.is_link && (uses_journal || path != source_parent)) paths.push_back(path);
    return paths.size() <= kMaxSeparateSyncs;
  });
  if (uses_journal) paths.insert(paths.end(), {staging, std::string(parent_path(staging)), directory});
  if (participant.was_created) paths.emplace_back(parent_path(directory));
  sync_paths(directory, paths);
}

bool Transaction::requires_sync(const Participant& participant) const {
  // Another writer may have filled the new directory meanwhile.
  const auto displaces_file = [](const JournalRename& rename) { return !is_within(rename.from, kStagingArea); };
  return options_.syncs_new_directories || !participant.was_created ||
         std::ranges::any_of(participant.journal.renames, displaces_file);
}

void Transaction::apply_plan(bool uses_journal) {
  for (auto& [directory, participant] : participants_) {
    const Journal& journal = participant.journal;
    if (journal.renames.empty()) continue;
    const std::string staged_journal = join_path(participant.staging.value().get_path(), kStagedJournal);
    if (uses_journal) write_new_file(staged_journal, encode_journal(journal));
    if (requires_sync(participant)) sync_staged_files(directory, participant, uses_journal);
    if (!uses_journal) continue;
    participant.has_journal = true;
    move_path(staged_journal, get_journal_path(directory));
    if (requires_sync(participant)) sync_path(join_path(directory, kStagingArea));
  }
  for (const auto& [directory, participant] : participants_) {
    for (const JournalRename& rename : participant.journal.renames) {
      const std::string to = join_path(directory, rename.to);
      if (path_exists(to)) throw Error(format_text("cannot create {}: it exists", to));
      move_path(join_path(directory, rename.from), to);
    }
    if (requires_sync(participant)) sync_renames(directory, participant.journal.renames);
  }
}

void Transaction::roll_back(const std::string& commit_record) {
  try {
    if (!commit_record.empty() && unlink(commit_record.c_str()) == 0) sync_path(options_.record_directory);
    for (auto& [directory, participant] : participants_) {
      if (participant.journal.renames.empty()) continue;
      undo_renames(directory, participant.journal.renames);
      remove_journal(directory);
      participant.has_journal = false;
    }
  } catch (const Error&) {
    return;  // The journal remains, so the next process retries; the caller reports the first error.
  }
}

void Transaction::commit() {
  size_t rename_count = 0;
  std::vector<ParticipantMap::value_type*> changed;
  for (auto& entry : participants_) {
    rename_count += entry.second.journal.renames.size();
    if (!entry.second.journal.renames.empty()) changed.push_back(&entry);
  }
  std::string commit_record;
  if (changed.size() > 1) {
    HIVELESS_CHECK(!options_.record_directory.empty());
    make_directory(options_.record_directory);
    const std::string_view unique_name = base_name(changed[0]->second.staging.value().get_path());
    commit_record = join_path(options_.record_directory, format_text("commit-{}-{}", getpid(), unique_name));
    for (auto* entry : changed) entry->second.journal.commit_record = get_relative_path(commit_record, entry->first);
  }

  try {
    // One rename is atomic by itself.
    apply_plan(rename_count > 1);
    if (!commit_record.empty()) {
      write_new_file(commit_record, {});
      sync_path(commit_record);
      sync_path(options_.record_directory);
    } else if (rename_count > 1) {
      remove_journal(changed[0]->first);
    }
  } catch (const std::exception&) {
    roll_back(commit_record);
    throw;
  }

  try {
    for (auto* entry : changed) {
      remove_journal(entry->first);
      entry->second.has_journal = false;
    }
    if (!commit_record.empty()) unlink(commit_record.c_str());
  } catch (const Error& error) {
    // The commit record remains, so the next process completes the commit.
    if (options_.report_notice) options_.report_notice(error.what());
  }
  release();
}

void Transaction::release() {
  for (auto& [directory, participant] : participants_) participant.lock.reset();
  for (auto& [directory, participant] : participants_) {
    std::string notice;
    try {
      if (participant.staging && !participant.has_journal) {
        const std::string trashed_path = participant.staging->remove(options_.thread_count);
        if (!trashed_path.empty()) notice = "moved files that hiveless did not write to " + trashed_path;
      }
      // rmdir removes only an empty directory, and the lock excludes a writer that is starting in it.
      if (participant.was_created) {
        if (const auto lock = lock_directory(directory, DirectoryLock::exclusive_if_free)) rmdir(directory.c_str());
      }
    } catch (const Error& error) {
      notice = format_text("left old files in {} for the next writer to remove: {}", join_path(directory, kStagingArea),
                           error.what());
    }
    if (!notice.empty() && options_.report_notice) options_.report_notice(notice);
  }
  participants_.clear();
}

}  // namespace hiveless
