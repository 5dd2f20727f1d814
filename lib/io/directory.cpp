#include "io/directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "common/error.hpp"
#include "common/format.hpp"
#include "parallel/tasks.hpp"

namespace hiveless {
namespace {

namespace fs = std::filesystem;

void check_code(const std::error_code& code, std::string_view action, std::string_view path) {
  if (!code) return;
  errno = code.value();
  throw_system_error(action, path);
}

std::string_view strip_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  return path;
}

bool is_opened_at(const File& directory, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(directory.descriptor(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace

std::vector<DirectoryEntry> list_directory(const std::string& path) {
  std::vector<DirectoryEntry> entries;
  std::error_code code;
  for (fs::directory_iterator entry(path, code); !code && entry != fs::directory_iterator(); entry.increment(code)) {
    std::error_code broken_link;  // reported by whoever opens it
    entries.push_back({entry->path().filename(), entry->is_directory(broken_link), entry->is_symlink(broken_link)});
  }
  check_code(code, "list", path);
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

bool walk_directory(const std::string& path,
                    const std::function<bool(const std::string& path, const DirectoryEntry& entry)>& visit) {
  return std::ranges::all_of(list_directory(path), [&](const DirectoryEntry& entry) {
    const std::string child = join_path(path, entry.name);
    return visit(child, entry) && (!entry.is_directory || entry.is_link || walk_directory(child, visit));
  });
}

bool path_exists(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

bool is_missing(const std::string& path) { return !path_exists(path) && errno == ENOENT; }

bool is_directory(const std::string& path) {
  std::error_code missing;
  return fs::is_directory(path, missing);
}

bool is_symbolic_link(const std::string& path) {
  std::error_code missing;
  return fs::is_symlink(path, missing);
}

std::string join_path(std::string_view directory, std::string_view name) {
  return format_text("{}{}{}", directory, directory.ends_with('/') ? "" : "/", name);
}

std::string_view base_name(std::string_view path) {
  path = strip_trailing_slashes(path);
  return path.substr(path.rfind('/') + 1);
}

std::string_view parent_path(std::string_view path) {
  path = strip_trailing_slashes(path);
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : strip_trailing_slashes(path.substr(0, slash + 1));
}

bool is_within(std::string_view path, std::string_view directory) {
  if (!path.starts_with(directory)) return false;
  return path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/';
}

std::string get_relative_path(const std::string& path, const std::string& base_directory) {
  return fs::path(path).lexically_relative(base_directory);
}

std::string absolute_path(const std::string& path) {
  std::error_code code;
  const fs::path absolute = fs::absolute(path, code);
  check_code(code, "open", quote_for_message(path));
  return std::string(strip_trailing_slashes(absolute.lexically_normal().native()));
}

std::string real_path(const std::string& path) {
  std::error_code code;
  const fs::path real = fs::weakly_canonical(path, code);
  check_code(code, "open", path);
  return absolute_path(real);
}

bool make_directory(const std::string& path) {
  if (mkdir(path.c_str(), 0777) == 0) return true;
  if (errno == ENOENT && parent_path(path) != path) {
    make_directory(std::string(parent_path(path)));
    if (mkdir(path.c_str(), 0777) == 0) return true;
  }
  if (errno != EEXIST) throw_system_error("create the directory", path);
  return false;
}

std::string make_unique_directory(const std::string& parent, std::string_view prefix) {
  while (true) {
    std::string path = join_path(parent, format_text("{}XXXXXX", prefix));
    if (mkdtemp(path.data()) != nullptr) return path;
    if (errno != ENOENT || is_symbolic_link(parent)) throw_system_error("write in", parent);
    make_directory(parent);
  }
}

void move_path(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) throw_system_error(format_text("move {} to", from), to);
}

void move_or_copy_path(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != EXDEV) throw_system_error(format_text("move {} to", from), to);
  std::error_code code;
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks, code);
  check_code(code, format_text("copy {} to", from), to);
  sync_file_system(std::string(parent_path(to)));
  remove_tree(from);
}

void remove_tree(const std::string& path, size_t thread_count) {
  if (std::error_code missing; thread_count > 1 && fs::is_directory(fs::symlink_status(path, missing))) {
    const std::vector<DirectoryEntry> entries = list_directory(path);
    // Each thread holds a directory open at every level, and descriptors may be few.
    constexpr size_t kMaxThreads = 4;
    const bool is_parallel = entries.size() >= kMaxThreads;
    run_ordered_tasks(is_parallel ? std::min(thread_count, kMaxThreads) : 1, entries.size(), [&](Task& task) {
      remove_tree(join_path(path, entries[task.index].name), is_parallel ? 1 : thread_count);
    });
  }
  std::error_code code;
  fs::remove_all(path, code);
  check_code(code, "remove", path);
}

std::string read_file_bytes(const std::string& path) {
  const File file = File::open_to_read(path);
  std::string bytes(file.size().value_or(0), '\0');
  file.read_at(bytes.data(), bytes.size(), 0);
  return bytes;
}

void write_new_file(const std::string& path, std::string_view bytes) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  if (descriptor < 0) throw_system_error("write", path);
  File file(descriptor, path);
  file.write(bytes);
  file.close();
}

void sync_path(const std::string& path) { File::open_to_read(path).sync(); }

void sync_file_system(const std::string& path) {
  if (syncfs(File::open_to_read(path).descriptor()) != 0) throw_system_error("write", path);
}

std::optional<File> lock_directory(const std::string& path, DirectoryLock mode) {
  const int operation =
      (mode == DirectoryLock::shared ? LOCK_SH : LOCK_EX) | (mode == DirectoryLock::exclusive_if_free ? LOCK_NB : 0);
  while (true) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT) return {};
    if (descriptor < 0) throw_system_error("open the directory", path);
    File directory(descriptor, path);
    if (flock(descriptor, operation) != 0) {
      if (errno == EINTR) continue;
      if (errno == EWOULDBLOCK) return {};
      // Where directories cannot be locked nothing can be written either, so a reader has nothing to wait for.
      if (mode != DirectoryLock::shared) throw_system_error("lock", path);
    }
    // The holder that we waited for may have put another directory at this path.
    if (is_opened_at(directory, path)) return directory;
  }
}

}  // namespace hiveless
