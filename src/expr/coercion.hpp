#pragma once

#include <optional>

#include "expr/comparer.hpp"
#include "expr/nodes.hpp"

namespace weir::expr {

/// Makes `other` comparable with `subject`, which stays as it is: text becomes the date or time that
/// it is compared with. Throws ScriptError if the two do not compare.
Comparer align(const Operand& subject, Operand& other);

/// As align(), with the looser rules of IN, where a literal takes the subject's type.
Comparer align_list_item(const Operand& subject, Operand& item);

/// The first step of align(), for when the text is on the left.
void read_text_as_time(const Operand& subject, Operand& text);

/// Throws ScriptError unless values of the operand's type have an order.
void require_order(const Operand& operand, Span span);

[[noreturn]] void throw_unreadable(const sql::Expr& literal, const Type& type);

// common_type.cpp

/// The type that holds an item of a list and the `earlier` ones, which is NULL for none. Numbers widen and
/// structs gain fields. A literal, even inside a constructor, gives way: after a number '2' is one, and after
/// text 2 is text. Empty if there is no such type; throws ScriptError if a literal cannot be read as it.
std::optional<Type> common_type(const Type& earlier, const Operand& item);

/// The numeric type that holds the values of both, as far as a DECIMAL has the digits.
Type wider_number(const Type& a, const Type& b);

/// The DECIMAL that holds every value of an exact type.
Type as_decimal(const Type& type);

}  // namespace weir::expr
