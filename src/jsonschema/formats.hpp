#pragma once

#include <span>
#include <string_view>

namespace weir::jsonschema {

/// A value of the "format" keyword that can be asserted.
struct Format {
  std::string_view name;
  bool (*accepts)(std::string_view text);
  std::string_view example;
};

std::span<const Format> known_formats();

}  // namespace weir::jsonschema
