#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/value.hpp"

namespace weir::cases {

/// A value that owns its parts: a piece of a case file, or what a record was found to hold. It is
/// JSON, with the distinctions that decide how a record is compared.
struct Datum {
  enum class Kind : std::uint8_t {
    null,
    boolean,
    integer,
    decimal,  ///< Any other number in a case, and an exact one in a record.
    real,     ///< A DOUBLE in a record.
    text,
    bytes,  ///< In a record. Its text is Base64.
    list,
    object,
  };

  Kind kind = Kind::null;
  /// A scalar, with a number exactly as written.
  std::string text;
  /// What an object calls this member.
  std::string name;
  std::vector<Datum> items;

  static Datum of(json::Value value);
  static Datum of_text(std::string_view text) { return {.kind = Kind::text, .text = std::string(text)}; }
  /// Empty if the text is not JSON.
  static std::optional<Datum> parse(std::string_view json);

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool is_number() const { return kind >= Kind::integer && kind <= Kind::real; }
  [[nodiscard]] bool is_nested() const { return kind >= Kind::list; }

  /// An object's last member of that name, or null.
  [[nodiscard]] const Datum* find(std::string_view member) const;
  void add(std::string_view member, Datum value);

  // For the members of a case. One that is null counts as absent, and one of another kind is a UsageError.
  [[nodiscard]] const Datum* find(std::string_view member, Kind wanted) const;
  [[nodiscard]] std::optional<std::string> find_text(std::string_view member) const;
  [[nodiscard]] std::optional<std::int64_t> find_integer(std::string_view member) const;
  /// A schema's id or a partition: from 0 to the largest of 32 bits.
  [[nodiscard]] std::optional<std::int32_t> find_id(std::string_view member) const;
  /// The items of a list, all of one kind.
  [[nodiscard]] const std::vector<Datum>& list(std::string_view member, Kind of_items) const;
  [[nodiscard]] std::string required_text(std::string_view member) const;

  [[nodiscard]] std::string to_json() const;
  /// A scalar's own text, or the JSON of any other value.
  [[nodiscard]] std::string to_text() const { return is_nested() ? to_json() : text; }
  /// JSON, shortened for a message.
  [[nodiscard]] std::string shown() const;
};

}  // namespace weir::cases
