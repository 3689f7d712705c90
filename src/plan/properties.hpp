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
  enum class Of : std::uint8_t { source, query };

  /// Refuses a property that is repeated, or that this kind of statement does not take.
  Properties(const sql::CreateStream& statement, Of kind);

  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  /// Of the property's value, or of the stream's name if the property is absent.
  [[nodiscard]] Span span(std::string_view name) const;

  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  /// At least 1.
  [[nodiscard]] std::optional<int> count(std::string_view name) const;
  /// One of `choices`, which are upper case; the script's letter case does not matter.
  [[nodiscard]] std::optional<std::string> choice(std::string_view name,
                                                  const std::vector<std::string>& choices) const;

 private:
  [[nodiscard]] const sql::Expr* find(std::string_view name) const;

  std::span<const sql::Property> properties_;
  Span statement_;
};

}  // namespace weir::plan
