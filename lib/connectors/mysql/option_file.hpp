// MySQL's option files. libmariadb can read them too, but it ignores MySQL's `ssl-mode`, which would turn a
// verified connection into a plain one, and it lets a file override the command line.
#pragma once

#include <map>
#include <string>

namespace hiveless::mysql {

// By the names of the stock client's options, such as `host` and `ssl-ca`.
using Settings = std::map<std::string, std::string>;

// Adds the options of the file's client groups, replacing earlier values. The file must exist.
void read_option_file(const std::string& path, Settings& settings);

// Reads those of the stock client's default files that exist, with `extra_path`, if any, before the user's own.
void read_default_option_files(const std::string& extra_path, Settings& settings);

}  // namespace hiveless::mysql
