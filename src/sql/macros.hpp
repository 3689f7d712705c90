#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "sql/parser.hpp"

namespace weir::sql {

/// How much a type stands for, once the named types in it are spelled out.
struct TypeExtent {
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

TypeExtent extent_of(const Type& type);

/// The variables and named types in force at a place in a script. Each can be built from earlier ones,
/// so all that they add to the script is counted against limits::script_bytes.
class Macros {
 public:
  struct NamedType {
    Type type;
    TypeExtent extent;
  };

  explicit Macros(const Variables& given);

  // Variables' names are in any letter case.
  void define(std::string_view name, std::string value);
  void undefine(std::string_view name);
  void enable_variables(bool enabled) { variables_enabled_ = enabled; }

  /// The text of a string or a quoted name, with the values put in. As in ksqlDB, a variable that is
  /// not defined stays as it is written, and `$${` stands for `${`.
  std::string expand_quoted(std::string_view text, Span span);
  /// The same for text outside quotes, where a variable must be defined.
  std::string expand_bare(std::string_view text, Span span);

  /// False if the name is taken.
  bool add_type(const std::string& name, Type type);
  /// False if there is none.
  bool drop_type(const std::string& name) { return types_.erase(name) > 0; }
  [[nodiscard]] const std::map<std::string, NamedType>& types() const { return types_; }

  /// Counts what one use adds, and throws beyond the limit.
  void charge(std::size_t bytes, Span span);

 private:
  [[nodiscard]] const std::string* find(std::string_view name) const;
  std::string expand(std::string_view text, Span span, bool must_be_defined);
  [[noreturn]] void throw_undefined(std::string_view name, Span span) const;

  Variables given_;
  Variables defined_;
  bool variables_enabled_ = true;
  std::map<std::string, NamedType> types_;
  std::size_t added_ = 0;
};

}  // namespace weir::sql
