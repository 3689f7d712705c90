#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/arena.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::library {

/// Turns values of a program's type into those of a topic's, or back. Fields meet by name, whatever the
/// letter case. Each of the program's needs one of the topic's, but the topic may have more.
class Conversion {
 public:
  enum class Way : std::uint8_t { to_topic, from_topic };

  /// `place` is what messages call the value. Throws UsageError if the types do not fit.
  Conversion(const Type& program, const Type& topic, Way way, std::string place);

  /// Throws UsageError if this value does not fit.
  [[nodiscard]] Value apply(Value value, Arena& arena) const;
  /// In how many places the types differ.
  [[nodiscard]] std::size_t differences() const;

 private:
  void pair_fields(const Type& program, const Type& topic, Way way);
  [[nodiscard]] Value apply_to_items(std::span<const Value> items, Arena& arena) const;
  [[nodiscard]] Value apply_to_number(Value value, Arena& arena) const;

  Type from_;
  Type to_;
  std::string place_;
  /// An array's element, a map's key and value, or the fields that two structs share.
  std::vector<Conversion> parts_;
  /// As a field, its position in each struct.
  std::size_t from_position_ = 0;
  std::size_t to_position_ = 0;
};

/// Prefers the same letter case.
std::optional<std::size_t> find_field(std::span<const Field> fields, std::string_view name);

}  // namespace weir::library
