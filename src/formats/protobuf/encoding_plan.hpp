#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/common/coercion.hpp"
#include "formats/protobuf/model.hpp"
#include "types/type.hpp"

namespace weir::formats::protobuf {

/// How one field of a message is written from a row.
struct Step {
  enum class Shape : std::uint8_t { single, array, map };

  const MessageField* field = nullptr;
  /// Empty for a required field that has no column.
  std::optional<std::size_t> column;
  /// Its position in the column, if that is the STRUCT of a oneof.
  std::optional<std::size_t> member;
  Shape shape = Shape::single;
  /// Whether even a zero is written.
  bool keeps_zero = false;
  /// Whether NULL is a fault.
  bool needs_value = false;

  // The rest is about one value, or one element.
  Coercion coercion;
  /// What the coercion gives.
  TypeKind held = TypeKind::null;
  /// `record` if it is a STRUCT, whatever the message means otherwise.
  Meaning meaning = Meaning::record;
  std::string unknown_prefix;
  /// Those of its message, in the order of their numbers.
  std::vector<Step> steps;
};

/// Throws as Schema::make_encoder() does.
std::vector<Step> plan_encoding(const Message& message, std::span<const Field> columns);

}  // namespace weir::formats::protobuf
