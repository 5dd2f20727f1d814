// A table that is created atomically. CREATE TABLE cannot be rolled back, so it is filled under a staging name.
#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/connection.hpp"
#include "types/schema.hpp"

namespace hiveless::mysql {

class NewTable {
 public:
  // `primary_key` holds indices in `columns`.
  NewTable(Connection& connection, std::string name, const Schema& columns, const std::vector<size_t>& primary_key);
  NewTable(const NewTable&) = delete;
  // Drops the table, unless it was published.
  ~NewTable();

  const std::string& staging_name() const { return staging_name_; }
  // Renames the table, once its rows are committed.
  void publish();

 private:
  Connection& connection_;
  std::string name_;
  std::string staging_name_;
  bool published_ = false;
};

}  // namespace hiveless::mysql
