#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "json/value.hpp"
#include "types/type.hpp"

namespace weir::jsonschema {
class Registry;
}

namespace weir::formats {

/// What a JSON Schema says of one place in its instances, read as Kafka Connect and so ksqlDB do.
struct Place {
  enum class Form : std::uint8_t {
    any,        ///< The schema does not say. It reads as STRING.
    recursive,  ///< It would hold itself, so it has no SQL type.
    scalar,
    array,    ///< One child.
    map,      ///< An object that names no properties. One child, for its values.
    entries,  ///< A map as an array of objects. Two children: the key and the value.
    object,   ///< A child for each property.
    choice,   ///< A child for each branch.
  };

  Form form = Form::any;
  Type scalar;
  bool is_nullable = true;
  bool is_date_time = false;  ///< Text of the format "date-time".
  bool is_open = false;       ///< An object that invites properties other than its own.
  std::vector<Place> children;

  // As a child of an object or a choice.
  std::string name;
  bool is_required = false;
  std::string default_json;

  /// Empty if it has none.
  [[nodiscard]] std::optional<Type> type() const;
};

/// `root` came from the registry, and is known to compile.
Place read_places(jsonschema::Registry& registry, json::Value root);

/// Whether it is the STRUCT that stands for a choice, with a field for each branch.
bool is_union(const Type& type);

}  // namespace weir::formats
