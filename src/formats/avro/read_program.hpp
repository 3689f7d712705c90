#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/avro/model.hpp"
#include "formats/common/coercion.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::formats::avro {

/// Reads one value of the writer's schema into one Value, which starts as NULL.
struct ReadStep {
  enum class Op : std::uint8_t {
    skip,
    boolean,
    int32,
    int64,
    float32,
    float32_digits,  ///< As the double with the same shortest digits, on its way to text or a DECIMAL.
    float64,
    bytes,
    string,
    fixed,
    uuid,
    decimal,
    time,  ///< A TIME or a TIMESTAMP, in the units of `meaning`.
    symbol,
    coerce,    ///< What its child reads.
    record,    ///< Its children fill their slots.
    array,     ///< Its child reads each element.
    map,       ///< Its children read each key and value.
    entries,   ///< Its child is the record of each key and value.
    choice,    ///< It has a child for each branch.
    peek,      ///< Its child reads a field that the next step reads too.
    fallback,  ///< Its child reads `text`, a default, instead of the data.
    mismatch,  ///< Fails with `text`.
  };

  Op op = Op::skip;
  /// The value is the other branch of a union with null, and follows this byte.
  bool is_optional = false;
  char tag = 0;
  /// Its place among the values of the record that it is part of.
  std::uint32_t slot = 0;
  std::uint32_t width = 0;
  const Node* node = nullptr;
  std::vector<ReadStep> children;

  /// The union that makes it optional.
  const Node* choice = nullptr;
  /// The node whose logical type applies.
  const Node* meaning = nullptr;
  /// For the path of a fault.
  std::string_view name;
  std::string text;
  /// The reader's symbol for each of the writer's; NULL where it has none. Empty if they are the same.
  std::vector<Value> symbols;
  Type key_type;
  Coercion coercion;
};

/// Settles how data of `writer` is resolved to `reader` and then read as `type`. If that is a STRUCT,
/// `skipped` may say for each of its fields to leave it NULL. The steps borrow from both nodes.
ReadStep compile_reading(const Node& writer, const Node& reader, const Type& type,
                         const std::vector<bool>& skipped);

}  // namespace weir::formats::avro
