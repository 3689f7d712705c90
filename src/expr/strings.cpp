#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "expr/like_pattern.hpp"
#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

class Concatenation final : public Expression {
 public:
  /// `for_null` stands in for a NULL. Without it, the result is NULL.
  Concatenation(Type type, std::optional<std::string_view> for_null, Operand& left, Operand& right)
      : Expression(std::move(type)), for_null_(for_null), left_(left), right_(right) {}

  Value evaluate(Frame& frame) const override {
    const Value left = left_(frame);
    const Value right = right_(frame);
    if (!for_null_ && (left.is_null() || right.is_null())) return {};
    const std::string_view first = left.is_null() ? *for_null_ : left.as_text();
    const std::string_view second = right.is_null() ? *for_null_ : right.as_text();
    if (first.empty() || second.empty()) return Value::of_text(first.empty() ? second : first);
    if (first.size() + second.size() > limits::record_bytes) {
      return frame.fail(fmt::format("joining {} and {} gives more than {}", quote(first), quote(second),
                                    describe_bytes(limits::record_bytes)));
    }
    const std::span<char> room = frame.arena.bytes(first.size() + second.size());
    std::ranges::copy(second, std::ranges::copy(first, room.begin()).out);
    return Value::of_text({room.data(), room.size()});
  }

 private:
  std::optional<std::string_view> for_null_;
  Input left_;
  Input right_;
};

std::string dangling_escape(const LikePattern& pattern) {
  return fmt::format("the LIKE pattern {} ends with its escape character", quote(pattern.text));
}

class Like final : public Predicate {
 public:
  Like(Operand& value, Operand& pattern, std::string_view escape)
      : value_(value), pattern_(pattern), escape_(escape) {}

  Value evaluate(Frame& frame) const override {
    const Value value = value_(frame);
    const Value text = pattern_(frame);
    if (value.is_null() || text.is_null()) return frame.void_out();
    const LikePattern pattern{text.as_text(), escape_};
    if (pattern.ends_in_escape()) return frame.fail(dangling_escape(pattern));
    if (const std::optional<bool> match = pattern.matches(value.as_text())) return Value::of_boolean(*match);
    return frame.fail(fmt::format("matching {} against the LIKE pattern {} takes too many steps",
                                  quote(value.as_text()), quote(pattern.text)));
  }

 private:
  Input value_;
  Input pattern_;
  std::string escape_;
};

}  // namespace

ExpressionPtr make_concatenation(const sql::Expr& syntax, Operand& left, Operand& right, NullLogic nulls) {
  const Type type(left.is(TypeKind::bytes) || right.is(TypeKind::bytes) ? TypeKind::bytes : TypeKind::string);
  const auto fits = [&](const Operand& operand) {
    return operand.is(type.kind()) || operand.is(TypeKind::null);
  };
  if (!fits(left) || !fits(right)) {
    throw ScriptError(
        syntax.span,
        fmt::format("cannot apply || to {} and {}", left.type().to_string(), right.type().to_string()),
        "|| joins two STRING or two BYTES values; make text with CAST(... AS STRING)");
  }
  // In ksqlDB, || is the function CONCAT, which leaves NULLs out, and + is Java's, which spells them.
  std::optional<std::string_view> for_null;
  if (syntax.kind == sql::ExprKind::concatenate) {
    for_null = "";
  } else if (nulls == NullLogic::ksqldb) {
    for_null = "null";
  }
  return std::make_unique<Concatenation>(type, for_null, left, right);
}

ExpressionPtr make_like(Operands operands) {
  for (const Operand& operand : operands) {
    if (operand.is(TypeKind::string)) continue;
    throw ScriptError(operand.span(), "LIKE needs a STRING, found " + operand.type().to_string(),
                      "make it text with CAST(... AS STRING)");
  }
  std::string_view escape;
  if (operands.size() > 2) {
    escape = operands[2].syntax->text;
    if (utf8::length(escape) != 1) {
      throw ScriptError(operands[2].span(), "ESCAPE needs one character, found " + quote(escape),
                        "write, for example, LIKE '100!%' ESCAPE '!'");
    }
  }
  if (const std::optional<Value> text = operands[1].code->constant(); text && !text->is_null()) {
    const LikePattern pattern{text->as_text(), escape};
    if (pattern.ends_in_escape()) {
      throw ScriptError(operands[1].span(), dangling_escape(pattern),
                        "write the character twice to match it");
    }
  }
  return std::make_unique<Like>(operands[0], operands[1], escape);
}

}  // namespace weir::expr
