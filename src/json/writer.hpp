#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "json/value.hpp"

namespace weir::json {

/// Appends UTF-8 `text` as a JSON string.
void append_string(std::string& out, std::string_view text);
void append_string(Buffer& out, std::string_view text);

void append_integer(std::string& out, std::int64_t number);
void append_integer(Buffer& out, std::int64_t number);

/// Appends a parsed value without white space. Numbers stay as they were written.
void append_value(std::string& out, Value value);

/// Appends "/" and one step of a JSON pointer, escaped as RFC 6901 asks.
void append_pointer_step(std::string& pointer, std::string_view name);

/// For messages, and short: `null`, `the number 12`, `the string "abc"`, `an array`, `an object`.
std::string describe(Value value);

}  // namespace weir::json
