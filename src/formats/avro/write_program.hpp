#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/avro/model.hpp"
#include "formats/common/coercion.hpp"
#include "types/type.hpp"

namespace weir::formats::avro {

/// Writes one Value as one type of the schema.
struct WriteStep {
  enum class Op : std::uint8_t {
    boolean,
    integer,
    time,  ///< In the node's units.
    float32,
    float64,
    bytes,
    fixed,
    uuid,
    decimal,
    symbol,
    record,      ///< Its children take their slots.
    array,       ///< Its child writes each element.
    map,         ///< Its children write each key and value.
    entries,     ///< Its child is the record of each key and value.
    first_fit,   ///< Its children are branches, to try in turn.
    one_field,   ///< Its children are branches, of which one's slot is not NULL.
    constant,    ///< Writes `text`, whatever the value.
    impossible,  ///< Fails.
  };

  Op op = Op::constant;
  /// Its place among the values of the STRUCT that it is part of.
  std::uint32_t slot = 0;
  /// The union's branch to write before NULL, and before any other value.
  std::optional<std::uint32_t> null_branch;
  std::optional<std::uint32_t> branch;
  const Node* node = nullptr;
  std::vector<WriteStep> children;
  Coercion coercion;
  /// For the path of a fault.
  std::string_view name;
  std::string text;
  /// The default of a field that does not allow null.
  std::optional<std::string> instead_of_null;
};

/// Settles how values of `type` are written as `node`, or as one `branch` of it if that is not null.
/// Throws UsageError if they cannot be. The steps borrow from the node.
WriteStep compile_writing(const Type& type, const Node& node, const Node* branch);

}  // namespace weir::formats::avro
