#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace weir {

class Decimal;

/// One SQL value, in 16 bytes. It does not know its type, which is settled when a script is bound,
/// and owns nothing: text, decimals and items lie in the input record, an arena or the plan.
///
/// | Type                  | Held as                                                    |
/// |-----------------------|------------------------------------------------------------|
/// | INT, BIGINT           | integer                                                    |
/// | DATE, TIME, TIMESTAMP | integer: epoch days, milliseconds of the day, epoch millis |
/// | STRING, BYTES         | text; a STRING is always UTF-8                             |
/// | ARRAY, STRUCT         | items: the elements, or the fields in the type's order     |
/// | MAP                   | items: key, value, key, value, with distinct keys          |
class Value {
 public:
  /// NULL.
  Value() = default;

  static Value of_boolean(bool value) { return of_integer(value ? 1 : 0); }
  static Value of_integer(std::int64_t value) { return {{.integer = value}, 0}; }
  static Value of_double(double value) { return {{.real = value}, 0}; }
  static Value of_decimal(const Decimal* value) { return {{.decimal = value}, 0}; }
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  static Value of_text(std::string_view value) { return {{.text = value.data()}, value.size()}; }
  static Value of_items(std::span<const Value> items) { return {{.items = items.data()}, items.size()}; }

  [[nodiscard]] bool is_null() const { return size_ == null_size; }
  [[nodiscard]] bool as_boolean() const { return payload_.integer != 0; }
  [[nodiscard]] std::int64_t as_integer() const { return payload_.integer; }
  [[nodiscard]] double as_double() const { return payload_.real; }
  [[nodiscard]] const Decimal& as_decimal() const { return *payload_.decimal; }
  [[nodiscard]] std::string_view as_text() const { return {payload_.text, size_}; }
  [[nodiscard]] std::span<const Value> as_items() const { return {payload_.items, size_}; }

 private:
  union Payload {
    std::int64_t integer;
    double real;
    const Decimal* decimal;
    const char* text;
    const Value* items;
  };
  static constexpr std::size_t null_size = ~std::size_t{0};

  Value(Payload payload, std::size_t size) : payload_(payload), size_(size) {}

  Payload payload_{.integer = 0};
  std::size_t size_ = null_size;
};

}  // namespace weir
