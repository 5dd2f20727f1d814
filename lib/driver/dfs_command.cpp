#include "driver/dfs_command.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <filesystem>

#include "catalog/warehouse/path_resolution.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "io/directory.hpp"
#include "parallel/tasks.hpp"

namespace hiveless {
namespace {

struct DfsPath {
  std::string name;  // as the user would write it
  std::string local_path;
};

enum class FileSystem : uint8_t { local, dfs };

std::string format_listing_line(const DfsPath& path) {
  struct stat status{};
  if (lstat(path.local_path.c_str(), &status) != 0) throw_system_error("list", escape_unprintable(path.name));
  const bool is_file = !S_ISDIR(status.st_mode);
  std::string mode = is_file ? "-rwxrwxrwx" : "drwxrwxrwx";
  for (size_t bit = 0; bit < 9; ++bit) {
    if ((status.st_mode >> bit & 1) == 0) mode[9 - bit] = '-';
  }
  std::tm time{};
  std::array<char, 32> time_text{};
  std::strftime(time_text.data(), time_text.size(), "%F %R", localtime_r(&status.st_mtime, &time));
  return format_text("{} {:>3} {} {} {:>10} {} {}\n", mode, is_file ? "1" : "-", status.st_uid, status.st_gid,
                     is_file ? status.st_size : 0, time_text.data(), escape_unprintable(path.name));
}

class DfsOperation {
 public:
  DfsOperation(std::span<const std::string> arguments, Warehouse& warehouse, OutputFile& output)
      : name_(arguments[0]), warehouse_(warehouse), output_(output) {
    for (const std::string& argument : arguments.subspan(1)) {
      if (argument.empty()) throw UsageError(format_text("dfs {}: a path is empty", name_));
      (operands_.empty() && argument.starts_with('-') ? flags_ : operands_).push_back(argument);
    }
  }

  void run() {
    if (name_ == "-ls" || name_ == "-lsr") return list_paths();
    if (name_ == "-mkdir") return make_directories();
    if (name_ == "-cat") return print_files();
    if (name_ == "-rm" || name_ == "-rmr") return remove_paths();
    if (name_ == "-put" || name_ == "-copyFromLocal") return transfer_paths(FileSystem::local, FileSystem::dfs);
    if (name_ == "-get" || name_ == "-copyToLocal") return transfer_paths(FileSystem::dfs, FileSystem::local);
    if (name_ == "-cp" || name_ == "-mv") return transfer_paths(FileSystem::dfs, FileSystem::dfs);
    throw UsageError(
        format_text("dfs {} is not supported; the operations are -ls, -mkdir, -put, -get, -cat, -cp, -mv and -rm",
                    escape_unprintable(name_)));
  }

 private:
  [[noreturn]] void throw_path_error(std::string_view path, std::string_view cause) const {
    throw Error(format_text("dfs {}: {} {}", name_, quote_for_message(path), cause));
  }

  bool has_flag(std::string_view flag) const { return std::ranges::contains(flags_, flag); }

  void check_arguments(std::initializer_list<std::string_view> known_flags, size_t min_operand_count) const {
    for (const std::string& flag : flags_) {
      if (std::ranges::contains(known_flags, flag)) continue;
      throw UsageError(format_text("dfs {}: the option {} is not supported", name_, quote_for_message(flag)));
    }
    if (operands_.size() < min_operand_count) {
      throw UsageError(
          format_text("dfs {} needs {}", name_, min_operand_count == 1 ? "a path" : "a source and a target"));
    }
  }

  std::string resolve_path(const std::string& name, FileSystem file_system) const {
    return file_system == FileSystem::dfs ? warehouse_.resolve_path(name) : resolve_local_path(name);
  }

  // Returns the existing paths that `pattern` matches. Each is resolved again, because it may be a symbolic link.
  std::vector<DfsPath> find_paths(const std::string& pattern, FileSystem file_system, bool must_exist = true) const {
    const std::string local_pattern = resolve_path(pattern, file_system);
    if (path_exists(local_pattern)) return {{pattern, local_pattern}};
    const std::string root = resolve_path("/", file_system);
    std::vector<DfsPath> paths;
    for (const std::string& match : expand_glob(local_pattern)) {
      const std::string name = root == "/" || !is_within(match, root) ? match : match.substr(root.size());
      paths.push_back({name, resolve_path(name, file_system)});
    }
    if (paths.empty() && must_exist) throw_path_error(pattern, "does not exist");
    return paths;
  }

  std::vector<DfsPath> find_operand_paths(FileSystem file_system, bool must_exist = true) const {
    std::vector<DfsPath> paths;
    for (const std::string& operand : operands_) paths.append_range(find_paths(operand, file_system, must_exist));
    return paths;
  }

  void list_entries(const DfsPath& directory, bool is_recursive) {
    const std::vector<DirectoryEntry> entries = list_directory(directory.local_path);
    if (!is_recursive && !entries.empty()) output_.write(format_text("Found {} items\n", entries.size()));
    for (const DirectoryEntry& entry : entries) {
      throw_if_cancelled();
      const DfsPath child{join_path(directory.name, entry.name), join_path(directory.local_path, entry.name)};
      output_.write(format_listing_line(child));
      if (is_recursive && entry.is_directory && !entry.is_link) list_entries(child, true);
    }
  }

  void list_paths() {
    check_arguments({"-R", "-d"}, 0);
    if (operands_.empty()) operands_.emplace_back(".");
    for (const DfsPath& path : find_operand_paths(FileSystem::dfs)) {
      if (is_directory(path.local_path) && !has_flag("-d")) {
        list_entries(path, has_flag("-R") || name_ == "-lsr");
      } else {
        output_.write(format_listing_line(path));
      }
    }
  }

  void make_directories() const {
    check_arguments({"-p"}, 1);
    for (const std::string& name : operands_) {
      const std::string path = resolve_path(name, FileSystem::dfs);
      if (path_exists(path) && !(has_flag("-p") && is_directory(path))) throw_path_error(name, "already exists");
      make_directory(path);
    }
  }

  void print_files() {
    check_arguments({}, 1);
    std::string buffer(size_t{256} << 10, '\0');
    for (const DfsPath& path : find_operand_paths(FileSystem::dfs)) {
      if (is_directory(path.local_path)) throw_path_error(path.name, "is a directory");
      const File file = File::open_to_read(path.local_path);
      while (const size_t size = file.read_some(buffer.data(), buffer.size())) {
        throw_if_cancelled();
        output_.write({buffer.data(), size});
      }
    }
  }

  void remove_paths() {
    check_arguments({"-r", "-R", "-f", "-skipTrash"}, 1);
    const bool is_recursive = has_flag("-r") || has_flag("-R") || name_ == "-rmr";
    const std::vector<DfsPath> paths = find_operand_paths(FileSystem::dfs, !has_flag("-f"));
    for (const DfsPath& path : paths) {
      if (path.local_path == resolve_path("/", FileSystem::dfs)) throw_path_error(path.name, "is the root directory");
      if (!is_recursive && is_directory(path.local_path)) throw_path_error(path.name, "is a directory; use -rm -r");
    }
    for (const DfsPath& path : paths) warehouse_.remove_path(path.local_path, has_flag("-skipTrash"));
  }

  // The copy gets its name only when it is complete. Readers of a table skip names that start with a dot.
  void copy_path(const std::string& source, const std::string& target) {
    using std::filesystem::copy_options;
    const std::string temporary_path = join_path(parent_path(target), format_text(".hiveless-copy-{}", getpid()));
    std::error_code error;
    std::filesystem::copy(real_path(source), temporary_path, copy_options::recursive | copy_options::copy_symlinks,
                          error);
    if (error) {
      remove_tree(temporary_path, 1);
      throw_path_error(source, "cannot be copied: " + error.message());
    }
    if (path_exists(target)) warehouse_.remove_path(target, false);
    move_path(temporary_path, target);
  }

  void transfer_paths(FileSystem source_system, FileSystem target_system) {
    const bool is_move = name_ == "-mv";
    if (target_system == FileSystem::local && operands_.size() == 1) operands_.emplace_back(".");
    check_arguments({is_move ? "" : "-f"}, 2);
    const std::string target_name = std::move(operands_.back());
    operands_.pop_back();
    const std::vector<DfsPath> sources = find_operand_paths(source_system);
    const bool is_into_directory = is_directory(resolve_path(target_name, target_system));
    if (!is_into_directory && (sources.size() > 1 || target_name.ends_with('/'))) {
      throw_path_error(target_name, "is not a directory");
    }
    for (const DfsPath& source : sources) {
      throw_if_cancelled();
      const std::string name = is_into_directory ? join_path(target_name, base_name(source.local_path)) : target_name;
      const std::string target = resolve_path(name, target_system);
      if (path_exists(target) && (!has_flag("-f") || is_directory(target))) throw_path_error(name, "already exists");
      if (!is_directory(std::string(parent_path(target)))) throw_path_error(name, "has no parent directory");
      if (is_within(real_path(target), real_path(source.local_path))) {
        throw_path_error(name, "is the source or lies inside it");
      }
      if (is_move) {
        move_or_copy_path(source.local_path, target);
      } else {
        copy_path(source.local_path, target);
      }
    }
  }

  std::string name_;
  Warehouse& warehouse_;
  OutputFile& output_;
  std::vector<std::string> flags_;
  std::vector<std::string> operands_;
};

}  // namespace

void run_dfs_command(std::span<const std::string> arguments, Warehouse& warehouse, OutputFile& output) {
  // -Dkey=value configures Hadoop's client.
  while (!arguments.empty() && arguments[0].starts_with("-D")) arguments = arguments.subspan(1);
  if (arguments.empty()) throw UsageError("dfs needs an operation, such as -ls");
  DfsOperation(arguments, warehouse, output).run();
}

}  // namespace hiveless
