#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "expr/expression.hpp"

namespace weir::expr {

/// CAST from one type to another, by a rule that is chosen once.
class Conversion {
 public:
  /// Empty if there is no such cast.
  static std::optional<Conversion> between(const Type& from, const Type& to);

  /// NULL stays NULL. A value that the target cannot hold fails the frame.
  Value operator()(Value value, Frame& frame) const;

  [[nodiscard]] const Type& from() const { return from_; }
  [[nodiscard]] const Type& to() const { return to_; }

  /// For a value that is not NULL. Gives NULL if it has no counterpart in the target.
  using Rule = Value (*)(const Conversion& conversion, Value value, Frame& frame);

 private:
  struct Part;

  bool add_part(const Type& from, const Type& to, std::size_t from_index = 0, std::size_t to_index = 0);
  bool add_parts();
  static Value each_item(const Conversion& conversion, Value value, Frame& frame);
  static Value each_entry(const Conversion& conversion, Value value, Frame& frame);
  static Value each_field(const Conversion& conversion, Value value, Frame& frame);

  Type from_;
  Type to_;
  Rule rule_ = nullptr;
  std::vector<Part> parts_;  // an element; a key and a value; or the fields that both structs have
};

struct Conversion::Part {
  Conversion conversion;
  std::size_t from_index;
  std::size_t to_index;
};

/// `true`, `yes`, `false`, `no` or the start of one, in any letter case.
std::optional<bool> parse_boolean(std::string_view text);

}  // namespace weir::expr
