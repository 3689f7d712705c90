#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir::jsonschema {

/// The one kind of value, null aside, that a schema allows at some place.
struct Shape {
  enum class Kind : std::uint8_t { any, boolean, integer, number, string, array, object };

  /// `any` where several kinds are allowed, or the schema refers back to itself. A place with
  /// "properties" or "required" and no "type" counts as an object.
  Kind kind = Kind::any;
  /// This shape's name within its parent object.
  std::string name;
  /// An object's properties in the order written, then required names that have no schema.
  std::vector<Shape> properties;
  /// At most one: the elements of an array, or the values of an object that names no properties.
  std::vector<Shape> element;
};

}  // namespace weir::jsonschema
