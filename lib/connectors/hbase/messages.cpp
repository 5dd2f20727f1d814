#include "connectors/hbase/messages.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "common/error.hpp"

namespace hiveless::hbase {
namespace {

using protozero::pbf_reader;
using protozero::pbf_writer;

enum CellSetField { kRows = 1 };
enum RowField { kKey = 1, kCells = 2 };
enum CellField { kColumn = 2, kValue = 4 };
enum ScannerField { kStartRow = 1, kEndRow = 2, kColumns = 3, kMaxVersions = 7, kCacheBlocks = 11 };
enum TableField { kTableName = 1, kFamilies = 3 };
enum FamilyField { kFamilyName = 1 };

void add_bytes(pbf_writer& message, protozero::pbf_tag_type field, std::string_view bytes) {
  message.add_bytes(field, bytes.data(), bytes.size());
}

// Calls `visit(field, bytes)` for the fields that hold bytes or a message, until it returns false.
template <typename Visit>
void visit_fields(std::string_view message, const Visit& visit) {
  try {
    for (pbf_reader reader(message.data(), message.size()); reader.next();) {
      if (reader.wire_type() != protozero::pbf_wire_type::length_delimited) {
        reader.skip();
        continue;
      }
      const protozero::pbf_tag_type field = reader.tag();
      const protozero::data_view bytes = reader.get_view();
      if (!visit(field, std::string_view(bytes.data(), bytes.size()))) return;
    }
  } catch (const protozero::exception&) {
    throw Error("the response is not one of HBase's; is --hbase-url its REST gateway?");
  }
}

// Returns the first value of field `expected`, or a view with a null data().
std::string_view find_field(std::string_view message, protozero::pbf_tag_type expected) {
  std::string_view found;
  visit_fields(message, [&](protozero::pbf_tag_type field, std::string_view bytes) {
    if (field == expected) found = bytes;
    return field != expected;
  });
  return found;
}

}  // namespace

void append_row(std::string& cell_set, std::string_view key, std::span<const Cell> cells) {
  pbf_writer set(cell_set);
  pbf_writer row(set, kRows);
  add_bytes(row, kKey, key);
  for (const Cell& cell : cells) {
    pbf_writer message(row, kCells);
    add_bytes(message, kColumn, cell.column);
    add_bytes(message, kValue, cell.value);
  }
}

bool RowReader::next() {
  cells_.clear();
  key_ = {};
  while (read_row_message()) {
  }
  return key_.data() != nullptr;
}

bool RowReader::read_row_message() {
  const std::string_view part = find_field(rest_, kRows);
  if (part.data() == nullptr) return false;
  const std::string_view key = find_field(part, kKey);
  if (key_.data() != nullptr && key != key_) return false;
  key_ = key;
  visit_fields(part, [&](protozero::pbf_tag_type field, std::string_view cell) {
    if (field == kCells) cells_.push_back({find_field(cell, kColumn), find_field(cell, kValue)});
    return true;
  });
  rest_.remove_prefix(part.data() + part.size() - rest_.data());
  return true;
}

std::string encode_scanner(const KeyRange& range, std::span<const std::string> families) {
  std::string bytes;
  pbf_writer scanner(bytes);
  add_bytes(scanner, kStartRow, range.start);
  add_bytes(scanner, kEndRow, range.stop);
  for (const std::string& family : families) add_bytes(scanner, kColumns, family);
  scanner.add_int32(kMaxVersions, 1);
  // A full scan would otherwise evict other users' data from the region servers' caches.
  scanner.add_bool(kCacheBlocks, false);
  return bytes;
}

std::string encode_schema(std::string_view table, std::string_view family) {
  std::string bytes;
  pbf_writer schema(bytes);
  add_bytes(schema, kTableName, table);
  pbf_writer family_schema(schema, kFamilies);
  add_bytes(family_schema, kFamilyName, family);
  family_schema.commit();
  return bytes;
}

std::vector<std::string> decode_families(std::string_view schema) {
  std::vector<std::string> families;
  visit_fields(schema, [&](protozero::pbf_tag_type field, std::string_view family) {
    if (field == kFamilies) families.emplace_back(find_field(family, kFamilyName));
    return true;
  });
  return families;
}

}  // namespace hiveless::hbase
