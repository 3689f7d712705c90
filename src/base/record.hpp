#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace weir {

/// Borrowed wire bytes. Kafka tells null from empty, and so does this.
using Bytes = std::optional<std::string_view>;

struct Header {
  std::string_view name;
  Bytes value;
};

/// A Kafka record, or a row of a file dressed as one. It borrows all its bytes from the transport.
struct Record {
  std::string_view topic;
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  std::int64_t timestamp = 0;  ///< Milliseconds since the epoch.
  Bytes key;
  Bytes value;
  std::span<const Header> headers;

  /// The value is a row of a row file: text, with the key columns among its fields.
  bool is_row = false;
  // For a row, or for a line of a record file that could not be read.
  std::string_view file;
  std::int64_t line = 0;  ///< Where it starts, from 1.
};

}  // namespace weir
