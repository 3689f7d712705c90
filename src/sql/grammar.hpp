#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sql/ast.hpp"
#include "sql/cursor.hpp"

/// The parts of the grammar, which call one another. Each starts at the cursor and throws ScriptError.
namespace weir::sql::grammar {

// types.cpp
Type type(Cursor& cursor);
bool is_type_name(const Token& token);

// expressions.cpp
Expr expression(Cursor& cursor);
/// NULL, TRUE, FALSE, a string or a number with its sign, if the cursor is at one.
std::optional<Expr> literal(Cursor& cursor);
/// Digits alone, for a count or a size. `what` completes "expected ...".
std::int64_t whole_number(Cursor& cursor, std::string_view what, std::string_view hint);

// queries.cpp
Query select(Cursor& cursor);
Print print(Cursor& cursor);

// definitions.cpp
CreateStream create_stream(Cursor& cursor);

}  // namespace weir::sql::grammar
