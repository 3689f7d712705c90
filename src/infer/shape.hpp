#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "infer/numbers.hpp"
#include "json/value.hpp"
#include "types/type.hpp"

namespace weir::infer {

/// What becomes of text that is always a date, or always a timestamp.
enum class Times : std::uint8_t { as_text, typed };

/// What was seen at one place in the rows.
struct Shape {
  struct Sightings {
    std::uint64_t count = 0;
    std::int64_t first_line = 0;  ///< 0 where rows have no lines.
  };

  std::string name;
  std::array<Sightings, 6> kinds{};  ///< By json::Kind.
  Numbers numbers;
  bool all_dates = true;
  bool all_timestamps = true;
  bool is_too_deep = false;

  /// Of objects, in the order of their first appearance.
  std::vector<Shape> members;
  std::map<std::string, std::size_t, std::less<>> positions;
  /// None or one each: of arrays' elements, and of the values of objects that are taken for maps.
  std::vector<Shape> element;
  std::vector<Shape> entry;
  /// As a member: how many objects had it, and the last of those, since an object may repeat a name.
  std::uint64_t holders = 0;
  std::uint64_t last_holder = 0;

  /// `text` is that of a number or a string.
  void see(json::Kind kind, std::string_view text, std::int64_t line);

  [[nodiscard]] const Sightings& of(json::Kind kind) const { return kinds[static_cast<std::size_t>(kind)]; }
  /// Those that are not null.
  [[nodiscard]] std::uint64_t values() const;
  /// The kind of all those. Null if there are none, or several.
  [[nodiscard]] json::Kind sole_kind() const;

  /// Fields are named as the data spells them.
  [[nodiscard]] Type type(Times times) const;
  /// The members, whatever else was seen here.
  [[nodiscard]] std::vector<Field> fields(Times times) const;
  /// Why the type is STRING though not every value is text, or empty.
  [[nodiscard]] std::string doubt() const;
};

/// Learns the shape of JSON rows, in bounded memory.
class ShapeLearner {
 public:
  /// Throws RunError if the rows have too many fields.
  void add(json::Value row, std::int64_t line) { add(root_, row, line, 0); }
  /// Tells maps from structs. Call it after the last row.
  void settle();

  [[nodiscard]] const Shape& shape() const { return root_; }

 private:
  void add(Shape& shape, json::Value value, std::int64_t line, std::size_t depth);
  void add_members(Shape& shape, json::Value object, std::int64_t line, std::size_t depth);
  /// Or the object's entry, once it is a map. `next` is the likely position, and is moved on.
  Shape& member_of(Shape& object, std::string_view name, std::size_t& next, std::size_t depth);
  Shape& append_to(std::vector<Shape>& shapes);

  Shape root_;
  std::size_t shapes_ = 1;
};

}  // namespace weir::infer
