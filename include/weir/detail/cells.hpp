#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/detail/api.hpp"
#include "weir/detail/short_text.hpp"

/// How values cross between a program and the library. Nothing in `detail` is for programs to use.
namespace WEIR_NAMESPACE::detail {

/// A value as the engine holds it, so that none is converted on the way. It owns nothing.
struct [[gnu::may_alias]] Cell {
  static constexpr std::size_t null_size = ~std::size_t{0};

  union {
    std::int64_t integer = 0;
    double real;
    const char* characters;
    const Cell* cells;
  };
  std::size_t size = null_size;

  static Cell of_integer(std::int64_t value) { return {.integer = value, .size = 0}; }
  static Cell of_real(double value) { return {.real = value, .size = 0}; }
  static Cell of_items(std::span<const Cell> items) { return {.cells = items.data(), .size = items.size()}; }

  [[nodiscard]] bool is_null() const { return size == null_size; }
  [[nodiscard]] std::string_view text() const { return {characters, size}; }
  [[nodiscard]] std::span<const Cell> items() const { return {cells, size}; }
};

/// What the library knows of a program's type.
struct Schema {
  enum class Kind : std::uint8_t {
    none,
    boolean,
    int32,
    int64,
    real,
    decimal,
    string,
    bytes,
    date,
    timestamp,
    array,  ///< Its one member is the element.
    map,    ///< Its members are the key and the value.
    structure,
    variant,  ///< Held as a structure, all of whose members but one are null.
  };
  Kind kind = Kind::none;
  bool is_optional = false;
  int precision = 0;
  int scale = 0;
  /// As a member of a structure.
  std::string name{};
  std::vector<Schema> members{};
};

/// Holds what is made of one record.
struct Memory {
  /// The library's own, for all that is not at hand.
  void* arena = nullptr;
  /// Cells that can be had without a call into the library.
  std::span<Cell> at_hand{};
  /// The text that a function was given views of. It lasts as long as what the function makes.
  std::span<const Cell> given{};
};

// The caller fills them.
WEIR_API std::span<Cell> make_more_cells(Memory& memory, std::size_t count);
inline std::span<Cell> make_cells(Memory& memory, std::size_t count) {
  if (count > memory.at_hand.size()) return make_more_cells(memory, count);
  const std::span<Cell> cells = memory.at_hand.first(count);
  memory.at_hand = memory.at_hand.subspan(count);
  return cells;
}
WEIR_API Cell make_bytes(Memory& memory, std::string_view bytes);
// These throw std::range_error at text that is not UTF-8, or a number with too many digits.
WEIR_API Cell make_any_string(Memory& memory, std::string_view text);
WEIR_API Cell make_decimal(Memory& memory, std::int64_t units, int precision, int scale);
WEIR_API std::int64_t units_of(Cell decimal, int scale);
[[noreturn]] WEIR_API void refuse_number(const std::string& number, std::string_view where);

[[gnu::always_inline]] inline Cell make_string(Memory& memory, const std::string& text) {
  const std::optional<ShortText> words = ShortText::within(text);
  if (!words || !words->is_ascii()) return make_any_string(memory, text);
  static_assert(sizeof(Cell) == sizeof(ShortText));
  const std::size_t size = text.size();
  char* copy = reinterpret_cast<char*>(make_cells(memory, 1).data());
  words->copy_to(copy);
  return {.characters = copy, .size = size};
}

/// A view is mostly of text that the function was given, which needs neither a check nor a copy.
[[gnu::always_inline]] inline Cell borrow_string(Memory& memory, std::string_view text) {
  for (const Cell& cell : memory.given) {
    if (cell.characters == text.data() && cell.size == text.size()) return cell;
  }
  return make_any_string(memory, text);
}

/// A cell is null where its type is not optional. The library finds out which, and says so.
class WEIR_API UnexpectedNull : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "a value is null, and its type is not optional";
  }
};

}  // namespace WEIR_NAMESPACE::detail
