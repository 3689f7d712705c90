#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expression.hpp"
#include "plan/plan.hpp"

/// Columns that are not in a row, but are read from the record that it came from.
namespace weir::plan {

/// ROWTIME and its kin. Window bounds are among them only for a windowed stream.
std::vector<Field> pseudo_columns(bool is_windowed);
bool is_pseudo_column(std::string_view name);
/// WINDOWSTART or WINDOWEND.
bool is_window_bound(std::string_view name);
/// Whether no column of a stream may have the name.
bool is_reserved_column(std::string_view name);

/// `field` is one of pseudo_columns().
expr::ExpressionPtr read_pseudo_column(const Field& field);
expr::ExpressionPtr read_header_column(const HeaderColumn& column);
/// Whether the expression is ROWTIME and nothing more.
bool reads_row_time(const expr::Expression& expression);

/// `ARRAY<STRUCT<KEY STRING, VALUE BYTES>>`
Type headers_type();

/// Throws ScriptError if a stream may not have a column of this name.
void require_unreserved(const std::string& column, Span span);

}  // namespace weir::plan
