#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weir {

enum class TypeKind : std::uint8_t {
  null,  ///< The type of the literal NULL, and of nothing else.
  boolean,
  integer,
  bigint,
  double_precision,
  decimal,
  string,
  bytes,
  date,
  time,
  timestamp,
  array,
  map,
  structure,
};

struct Field;

/// A SQL type. Immutable and cheap to copy.
class Type {
 public:
  Type() = default;
  /// For the kinds that have no parameters.
  explicit Type(TypeKind kind) : kind_(kind) {}
  static Type decimal(int precision, int scale);
  static Type array(Type element);
  static Type map(Type key, Type value);
  static Type structure(std::vector<Field> fields);

  [[nodiscard]] TypeKind kind() const { return kind_; }
  [[nodiscard]] bool is(TypeKind kind) const { return kind_ == kind; }
  /// INT, BIGINT, DOUBLE or DECIMAL.
  [[nodiscard]] bool is_numeric() const;
  /// ARRAY, MAP or STRUCT.
  [[nodiscard]] bool is_nested() const;

  [[nodiscard]] int precision() const { return precision_; }
  [[nodiscard]] int scale() const { return scale_; }
  /// An array's element, or a map's value.
  [[nodiscard]] const Type& element() const;
  [[nodiscard]] const Type& key() const;
  /// A struct's fields. Other nested types list their parameters here, without names.
  [[nodiscard]] std::span<const Field> fields() const;

  /// As a script would spell it: `DECIMAL(9, 2)`, `ARRAY<STRUCT<ID BIGINT>>`.
  [[nodiscard]] std::string to_string() const;

  bool operator==(const Type& other) const;

 private:
  Type(TypeKind kind, std::vector<Field> fields);

  TypeKind kind_ = TypeKind::null;
  int precision_ = 0;
  int scale_ = 0;
  std::shared_ptr<const std::vector<Field>> fields_;
};

/// A column of a row or a field of a struct.
struct Field {
  std::string name;  ///< Upper case, unless it was quoted.
  Type type;
  /// Set when it is known how data spells the name. Then only that spelling matches in JSON.
  std::string spelling;
  /// The name in the letter case that a script or a schema declared it in, if it was not quoted.
  std::string declared;

  /// What a sink calls it.
  [[nodiscard]] const std::string& written_name() const { return spelling.empty() ? name : spelling; }
  /// The best guess at how data spells it, for messages.
  [[nodiscard]] const std::string& declared_name() const { return declared.empty() ? name : declared; }
};

/// A name as a script would spell it: in backticks unless it is a plain upper-case word.
std::string spell_name(const std::string& name);

}  // namespace weir
