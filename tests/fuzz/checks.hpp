#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

/// The promises that hold whatever the input. Each check throws std::logic_error if its own is broken.
namespace weir::fuzz {

void require(bool holds, std::string_view promise, std::string_view detail = {});

/// A message says something, in UTF-8, and cannot drive a terminal.
void check_message(std::string_view message);
void check_error(const Error& error);

/// The value is one that its type can hold, and every byte of it can be read.
void check_value(Value value, const Type& type);

/// Checks each column, and gives text that is equal only for equal values.
std::string checked_text(std::span<const Value> values, std::span<const Field> columns);

/// Removes and returns what stands before the first separator, or all of `input` if it has none.
std::string_view take_part(std::string_view& input, char separator);

/// A file of tests/fuzz. Programs run in the project's root.
std::string read_fixture(std::string_view path);

}  // namespace weir::fuzz
