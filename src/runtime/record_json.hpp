#pragma once

#include <string>
#include <string_view>

#include "base/record.hpp"

namespace weir::runtime {

/// Appends the members of a record's line in a record file, without the braces around them:
/// `"topic":"t","partition":0,"offset":7,"ts":0,"headers":["h","v"],"key":"k","payload":"..."`.
/// Bytes that are not UTF-8 go in `key_base64`, `payload_base64` or `headers_base64`.
void append_record_members(std::string& out, const Record& record);

/// The first four of those members.
void append_place_members(std::string& out, const Record& record);

/// Appends `,"file":"f","line":7`.
void append_file_members(std::string& out, const Record& record);

/// Appends those, and the `row_form` that it takes to read a row of a CSV or Avro file again.
void append_row_members(std::string& out, const Record& record);

/// Appends the name of a topic, header or file as a JSON string. It should be UTF-8; bytes that are
/// not are spelled out as `\xff`.
void append_name(std::string& out, std::string_view name);

}  // namespace weir::runtime
