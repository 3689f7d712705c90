#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// Borrowed wire bytes. Kafka tells null from empty, and so does this.
using Bytes = std::optional<std::string_view>;

struct Header {
  std::string_view name;
  Bytes value;
};

/// How the rows of a file are written, where they are not JSON or plain lines.
struct RowForm {
  enum class Kind : std::uint8_t { csv, avro };

  Kind kind = Kind::csv;
  char delimiter = ',';
  /// The names in a CSV file's first row. Without any, its fields are the key and value columns in order.
  std::vector<std::string> header;
  /// What an Avro container's rows were written with.
  std::string schema;

  auto operator<=>(const RowForm&) const = default;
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

  /// The value is a row of a row file, with the key columns among its fields.
  bool is_row = false;
  /// For a row of a CSV or Avro file. It lasts for the whole run, so its address stands for it.
  const RowForm* form = nullptr;
  // For a row, or for a line of a record file that could not be read.
  std::string_view file;
  std::int64_t line = 0;  ///< Where it starts, from 1.
};

}  // namespace weir
