#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.hpp"

namespace weir::plan {

/// The WITH clause of a statement. Every method throws ScriptError at a value of the wrong kind.
class Properties {
 public:
  enum class Of : std::uint8_t { source, query, insert };

  /// Refuses a property that is repeated, or that this kind of statement does not take.
  /// `statement` is where to point about one that is absent.
  Properties(std::span<const sql::Property> properties, Span statement, Of kind);

  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  /// Of the property's value, or of the stream's name if the property is absent.
  [[nodiscard]] Span span(std::string_view name) const;

  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  /// The parts of a text with commas in it, without the space around them.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  /// A column's name, in upper case unless it is in backticks or double quotes.
  [[nodiscard]] std::optional<std::string> column(std::string_view name) const;
  /// Milliseconds of a text such as '30 SECONDS'.
  [[nodiscard]] std::optional<std::int64_t> duration(std::string_view name, std::int64_t least = 1) const;
  /// Milliseconds, or -1 for no end.
  [[nodiscard]] std::optional<std::int64_t> retention(std::string_view name) const;
  /// At least 1.
  [[nodiscard]] std::optional<int> count(std::string_view name) const;
  /// One of `choices`, which are upper case; the script's letter case does not matter.
  [[nodiscard]] std::optional<std::string> choice(std::string_view name,
                                                  const std::vector<std::string>& choices) const;

  /// Throws ScriptError if the property is given, since it `needs` something that is not so.
  void refuse(std::string_view name, std::string_view needs, std::string hint) const;

 private:
  [[nodiscard]] const sql::Expr* find(std::string_view name) const;

  std::span<const sql::Property> properties_;
  Span statement_;
};

}  // namespace weir::plan
