#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.hpp"

namespace weir::formats {

enum class Format : std::uint8_t { json, kafka };

std::string_view name_of(Format format);
/// Whatever the letter case.
std::optional<Format> find_format(std::string_view name);
std::vector<std::string> format_names();

/// How the columns of a key or a value lie in its bytes.
struct Layout {
  Format format = Format::json;
  std::vector<Field> columns;
  /// Whether the columns are named fields of a record, as against one bare value.
  bool wrapped = true;

  /// One STRING or BYTES column that is the bytes themselves.
  [[nodiscard]] bool is_raw() const;
};

/// Why the format cannot hold the columns, if it cannot.
std::optional<std::string> find_unsupported(const Layout& layout);

/// How a key and a value lie together in a row of a row file: as one JSON object, unless there is
/// only a bare value.
Layout row_layout(const Layout& key, const Layout& value);

}  // namespace weir::formats
