#pragma once

#include <optional>

#include "expr/labelled.hpp"
#include "sql/ast.hpp"

/// When values of one type may go in a column of another.
namespace weir::plan {

/// The type of a column of UNION ALL that has both. Empty if there is none.
std::optional<Type> common_type(const Type& a, const Type& b);

/// Whether it is the type of the literal NULL, or holds that at any depth.
bool has_null_type(const Type& type);

/// Whether every value of the one DECIMAL is a value of the other.
bool is_wider_decimal(const Type& wide, const Type& narrow);

/// For INSERT ... VALUES: a number may widen, and text may be a date, a time or Base64, at any depth.
bool is_assignable(const Type& from, const Type& to);

/// Does nothing if the type is that already. The cast must be one that exists.
void convert(expr::Labelled& expression, const Type& type, Span span);

}  // namespace weir::plan
