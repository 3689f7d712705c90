#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.hpp"

namespace weir::sql {

/// Values for `${name}`, by name.
using Variables = std::map<std::string, std::string>;

/// Parses a whole script. DEFINE, UNDEFINE, CREATE TYPE and DROP TYPE take effect here and leave no
/// statement. `given` variables win over the script's own. Throws ScriptError at the first mistake.
std::vector<Statement> parse_script(std::string_view text, const Variables& given = {});

/// Parses text that is a list of columns, as CREATE STREAM has it between the parentheses.
std::vector<ColumnDefinition> parse_columns(std::string_view text);

/// Whether a name reads as itself, but for letter case, without quotes.
bool is_plain_name(std::string_view name);

/// Parses text that is one expression.
Expr parse_expression(std::string_view text);

}  // namespace weir::sql
