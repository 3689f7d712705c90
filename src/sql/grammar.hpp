#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.hpp"
#include "sql/cursor.hpp"
#include "sql/row_pattern.hpp"

/// The parts of the grammar, which call one another. Each starts at the cursor and throws ScriptError.
namespace weir::sql::grammar {

// types.cpp
Type type(Cursor& cursor);
/// A built-in type, or one that the script has named.
bool at_type(Cursor& cursor, std::size_t ahead = 0);
bool is_built_in_type(std::string_view name);
/// Throws if a STRUCT that has these names cannot have one more field of this name.
void add_field_name(std::set<std::string>& names, const Name& name);

// expressions.cpp
Expr expression(Cursor& cursor);
/// As expression(), where `->*` may follow.
Expr selected_expression(Cursor& cursor);
/// NULL, TRUE, FALSE, a string or a number with its sign, if the cursor is at one.
std::optional<Expr> literal(Cursor& cursor);
/// Digits alone, for a count or a size. `what` completes "expected ...".
std::int64_t whole_number(Cursor& cursor, std::string_view what, std::string_view hint);

// queries.cpp
Query query(Cursor& cursor);
Print print(Cursor& cursor);

// windows.cpp
WindowClause window(Cursor& cursor);
Within within(Cursor& cursor);
/// `5 MINUTES` or `INTERVAL '5' MINUTE`, in milliseconds.
std::int64_t interval(Cursor& cursor);

// match_recognize.cpp
std::shared_ptr<const MatchRecognize> match_recognize(Cursor& cursor, std::optional<Name> input_alias);
/// Takes RUNNING or FINAL, if that stands before a call.
Reach reach(Cursor& cursor);
/// Takes `v.*`, if that is the argument of a call of `function`.
std::optional<Name> counted_variable(Cursor& cursor, std::string_view function);

// row_patterns.cpp
/// The parentheses after PATTERN.
Pattern row_pattern(Cursor& cursor);

// over.cpp
/// What follows a call's parentheses. Null if that is no OVER.
std::shared_ptr<const Over> over(Cursor& cursor);
/// Whether QUALIFY begins its clause here, and is not a source's alias.
bool at_qualify(Cursor& cursor);

// definitions.cpp
/// A name for a stream, a table or a view. `what` completes "expected ...".
Name object_name(Cursor& cursor, std::string_view what, std::string_view hint);
/// A stream has KEY columns, and a table has PRIMARY KEY columns.
enum class ColumnOf : std::uint8_t { stream, table, either };
ColumnDefinition column(Cursor& cursor, ColumnOf owner, std::vector<Check>& checks);
/// The parentheses after WITH.
std::vector<Property> properties(Cursor& cursor);
// These give nothing for a TYPE, which takes effect at once.
std::optional<Statement> create(Cursor& cursor);
std::optional<Statement> drop(Cursor& cursor);
AlterStream alter(Cursor& cursor);

// commands.cpp
Statement insert(Cursor& cursor);
/// SET or UNSET.
Set set(Cursor& cursor);
/// DEFINE or UNDEFINE.
void define(Cursor& cursor);

}  // namespace weir::sql::grammar
