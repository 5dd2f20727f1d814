// Changes one or more directories all at once or not at all, also after SIGKILL, a full disk or a power cut.
//
// Use: add_directory(), write new files under make_staging(), lock(), plan with move() and discard(), commit().
// Directories are locked only briefly in add_directory() and from lock() on, so writers prepare their files in
// parallel.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "catalog/commit/journal.hpp"
#include "catalog/commit/staging_directory.hpp"

namespace hiveless {

struct TransactionOptions {
  size_t thread_count = 1;
  // If false, the files of a directory that the transaction creates are not synced, since they replace nothing.
  bool syncs_new_directories = true;
  // Receives the discarded files that hiveless did not write. If empty, all discarded files are deleted.
  std::string trash_directory{};
  // Holds the commit record. It is required if more than one directory changes.
  std::string record_directory{};
  std::function<void(std::string_view message)> report_notice{};
};

// All paths are absolute and normalized, and those of added directories have no symbolic links.
class Transaction {
 public:
  explicit Transaction(TransactionOptions options) : options_(std::move(options)) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  // Without commit(), nothing has changed.
  ~Transaction();

  // Creates `directory` if it is missing, and recovers it. Adding it again has no effect.
  void add_directory(const std::string& directory);
  // The innermost added directory that contains `path`.
  const std::string& get_added_directory(const std::string& path);
  // Returns a new, empty directory whose contents can be moved to `destination`, which is within an added directory.
  std::string make_staging(const std::string& destination);
  // Returns the path of a new staged file, which is marked as written by hiveless.
  std::string stage_file(const std::string& destination, std::string_view bytes);

  // Waits until no other process lists or commits any of the directories.
  void lock();

  // Plans a rename within one added directory. At that point of the plan `to` must not exist. Its missing parents are
  // created.
  void move(const std::string& from, const std::string& to);
  // Plans the removal of a file or directory.
  void discard(const std::string& path);
  // Plans to move the file `from` to `to`, in place of any file there, whose access control it takes.
  void replace(const std::string& from, const std::string& to);

  // Executes the plan. If it throws, the plan is reverted, by the next process at the latest.
  void commit();

 private:
  struct Participant {
    std::optional<StagingDirectory> staging;
    std::optional<File> lock;
    Journal journal;
    std::set<std::string, std::less<>> planned_parents;  // which exist, or will by then, and are not symbolic links
    size_t name_count = 0;
    bool was_created = false;
    bool has_journal = false;  // so its staging directory is needed for recovery
  };
  using ParticipantMap = std::map<std::string, Participant, std::less<>>;

  ParticipantMap::value_type& find_participant(std::string_view path);
  static std::string allocate_name(Participant& participant);
  void plan_parent(const std::string& path);

  static void sync_staged_files(const std::string& directory, const Participant& participant, bool uses_journal);
  bool requires_sync(const Participant& participant) const;
  void apply_plan(bool uses_journal);
  void roll_back(const std::string& commit_record);
  void release();

  TransactionOptions options_;
  ParticipantMap participants_;  // by directory
};

// Gives the file or directory `path` the owner, group, mode and ACL of `source_path`.
void copy_access_control(const std::string& source_path, const std::string& path);

}  // namespace hiveless
