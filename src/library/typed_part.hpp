#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/serde/serde.hpp"
#include "library/cells.hpp"
#include "library/conversion.hpp"

namespace weir::library {

/// How a program's type lies in the columns of a key or a value. A struct's members are the columns. Any
/// other type is the only column.
class TypedPart {
 public:
  /// A layout without columns says nothing of the bytes, so they are as the builder would write the type.
  /// Throws UsageError if the type does not fit.
  TypedPart(const detail::Schema& schema, formats::Layout layout, Conversion::Way way);

  [[nodiscard]] const formats::Layout& layout() const { return layout_; }
  [[nodiscard]] std::size_t differences() const { return conversion_.differences(); }

  // These throw UsageError at a value that does not fit.
  /// The value is not null.
  [[nodiscard]] std::span<const Value> to_columns(Value value, Arena& arena) const;
  [[nodiscard]] Value from_columns(std::span<const Value> columns, Arena& arena) const;

 private:
  TypedPart(const Type& type, formats::Layout layout, Conversion::Way way);

  formats::Layout layout_;
  bool is_one_column_;
  Conversion conversion_;
};

}  // namespace weir::library
