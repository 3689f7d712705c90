#pragma once

#include <string_view>
#include <vector>

#include "sql/ast.hpp"

namespace weir::sql {

/// Parses a whole script. Throws ScriptError at the first mistake.
std::vector<Statement> parse_script(std::string_view text);

/// Parses text that is one expression.
Expr parse_expression(std::string_view text);

}  // namespace weir::sql
