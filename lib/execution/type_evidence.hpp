// The narrowest Hive type that holds every cell of a column without changing its value.
#pragma once

#include <optional>
#include <string_view>

#include "types/date.hpp"
#include "types/logical_type.hpp"

namespace hiveless {

// The result depends neither on the order of the cells nor on how they were split and merged.
class TypeEvidence {
 public:
  // A cell's values, each as long as all cells so far have had one.
  struct Reading {
    std::optional<Number> number;
    std::optional<Number> time;
  };

  // The cell is padded, and not NULL.
  Reading add(std::string_view cell);
  void merge(const TypeEvidence& other);

  bool are_all_numbers() const { return !has(kNotNumber); }
  bool are_all_times() const { return !has(kNotTime); }

  LogicalType narrowest() const;
  // The same, but string where Hive's text reader does not know the cells' spelling.
  LogicalType narrowest_for_hive() const;

 private:
  // What some cell has been.
  enum Trait : uint16_t {
    kValue = 1,
    kNotBoolean = 2,
    kNotNumber = 4,
    kCode = 8,  // a number whose spelling matters, such as 007 or +8610
    kDouble = 16,
    kNotTime = 32,
    kTimeOfDay = 64,
    kNotHiveDate = 128,
    kNotHiveTimestamp = 256,
  };

  bool has(Trait trait) const { return (traits_ & trait) != 0; }
  std::optional<Number> add_number(std::string_view cell);
  std::optional<Number> add_time(std::string_view cell);
  LogicalType number_type() const;

  uint16_t traits_ = 0;
  size_t whole_digits_ = 0;
  size_t fraction_digits_ = 0;
  int integer_bits_ = 8;
};

}  // namespace hiveless
