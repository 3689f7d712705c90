#pragma once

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

}  // namespace weir::expr
