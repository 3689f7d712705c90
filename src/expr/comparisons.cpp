#include <algorithm>
#include <vector>

#include "expr/coercion.hpp"
#include "expr/nodes.hpp"

namespace weir::expr {
namespace {

using sql::ExprKind;

/// What a comparison with NULL gives.
Value unknown(NullLogic nulls) { return nulls == NullLogic::ksqldb ? Value::of_boolean(false) : Value(); }

/// The outcomes that make a comparison true. NaN makes none of them true, as in ksqlDB.
struct Accepted {
  explicit Accepted(ExprKind kind)
      : less(kind == ExprKind::less || kind == ExprKind::less_or_equal || kind == ExprKind::not_equal),
        equal(kind == ExprKind::equal || kind == ExprKind::less_or_equal ||
              kind == ExprKind::greater_or_equal),
        greater(kind == ExprKind::greater || kind == ExprKind::greater_or_equal ||
                kind == ExprKind::not_equal) {}

  bool operator()(std::partial_ordering order) const {
    return (less && std::is_lt(order)) || (equal && std::is_eq(order)) || (greater && std::is_gt(order));
  }

  bool less;
  bool equal;
  bool greater;
};

class Comparison final : public Predicate {
 public:
  Comparison(ExprKind kind, Comparer comparer, Operand& left, Operand& right, NullLogic nulls)
      : accepted_(kind),
        left_(left),
        right_(right),
        unknown_(unknown(nulls)),
        comparer_(std::move(comparer)) {}

  Value evaluate(Frame& frame) const override {
    const Value left = left_(frame);
    if (left.is_null()) return unknown_;
    const Value right = right_(frame);
    if (right.is_null()) return unknown_;
    return Value::of_boolean(accepted_(comparer_(left, right, frame.arena)));
  }

 private:
  Accepted accepted_;
  Input left_;
  Input right_;
  Value unknown_;
  Comparer comparer_;
};

/// IS DISTINCT FROM, and <> between nested values, which differ without being less or greater.
class Difference final : public Predicate {
 public:
  /// Without `if_null`, NULL is a value like any other.
  Difference(Comparer comparer, Operand& left, Operand& right, std::optional<Value> if_null)
      : left_(left), right_(right), if_null_(if_null), comparer_(std::move(comparer)) {}

  Value evaluate(Frame& frame) const override {
    const Value left = left_(frame);
    if (if_null_ && left.is_null()) return *if_null_;
    const Value right = right_(frame);
    if (if_null_ && right.is_null()) return *if_null_;
    return Value::of_boolean(!comparer_.same(left, right, frame.arena));
  }

 private:
  Input left_;
  Input right_;
  std::optional<Value> if_null_;
  Comparer comparer_;
};

/// Something that the subject of BETWEEN or IN is compared with.
struct Candidate {
  Comparer comparer;
  Input value;
};

class Between final : public Predicate {
 public:
  Between(Operand& subject, Candidate low, Candidate high, NullLogic nulls)
      : subject_(subject), low_(std::move(low)), high_(std::move(high)), unknown_(unknown(nulls)) {}

  Value evaluate(Frame& frame) const override {
    const Value subject = subject_(frame);
    if (subject.is_null()) return unknown_;
    const Value low = low_.value(frame);
    if (low.is_null() && !unknown_.is_null()) return unknown_;
    if (!low.is_null() && !std::is_gteq(low_.comparer(subject, low, frame.arena)))
      return Value::of_boolean(false);
    const Value high = high_.value(frame);
    if (!high.is_null() && !std::is_lteq(high_.comparer(subject, high, frame.arena)))
      return Value::of_boolean(false);
    return low.is_null() || high.is_null() ? unknown_ : Value::of_boolean(true);
  }

 private:
  Input subject_;
  Candidate low_;
  Candidate high_;
  Value unknown_;
};

/// As in ksqlDB, every item is evaluated, even after a match.
class InList final : public Predicate {
 public:
  InList(Operand& subject, std::vector<Candidate> items, bool all_constant, NullLogic nulls)
      : subject_(subject), items_(std::move(items)), all_constant_(all_constant), unknown_(unknown(nulls)) {}

  Value evaluate(Frame& frame) const override {
    const Value subject = subject_(frame);
    bool found = false;
    bool met_null = false;
    for (const Candidate& item : items_) {
      const Value value = item.value(frame);
      if (subject.is_null() || value.is_null()) {
        met_null = true;
      } else if (!found) {
        found = item.comparer.same(subject, value, frame.arena);
      }
      if (all_constant_ && (found || subject.is_null())) break;
    }
    return met_null && !found ? unknown_ : Value::of_boolean(found);
  }

 private:
  Input subject_;
  std::vector<Candidate> items_;
  bool all_constant_;
  Value unknown_;
};

}  // namespace

ExpressionPtr make_comparison(const sql::Expr& syntax, Operand& left, Operand& right, NullLogic nulls) {
  read_text_as_time(right, left);
  Comparer comparer = align(left, right);
  if (syntax.kind == ExprKind::is_distinct_from) {
    return std::make_unique<Difference>(std::move(comparer), left, right, std::nullopt);
  }
  if (syntax.kind == ExprKind::not_equal && left.type().is_nested()) {
    return std::make_unique<Difference>(std::move(comparer), left, right, unknown(nulls));
  }
  if (syntax.kind != ExprKind::equal && syntax.kind != ExprKind::not_equal) require_order(left, syntax.span);
  return std::make_unique<Comparison>(syntax.kind, std::move(comparer), left, right, nulls);
}

ExpressionPtr make_between(Operands operands, NullLogic nulls) {
  Operand& subject = operands[0];
  require_order(subject, subject.span());
  for (const Operand& bound : operands.subspan(1)) read_text_as_time(bound, subject);
  Candidate low{align(subject, operands[1]), Input(operands[1])};
  Candidate high{align(subject, operands[2]), Input(operands[2])};
  return std::make_unique<Between>(subject, std::move(low), std::move(high), nulls);
}

ExpressionPtr make_in_list(Operands operands, NullLogic nulls) {
  Operand& subject = operands[0];
  for (const Operand& item : operands.subspan(1)) {
    if (subject.is(TypeKind::null)) convert(subject, item.type());
    read_text_as_time(item, subject);
  }
  if (subject.is(TypeKind::null))
    convert(subject, Type(TypeKind::boolean));  // all are NULL, so any type does
  const bool all_constant = std::ranges::all_of(
      operands.subspan(1), [](const Operand& item) { return item.code->constant().has_value(); });
  std::vector<Candidate> items;
  for (Operand& item : operands.subspan(1)) items.push_back({align_list_item(subject, item), Input(item)});
  return std::make_unique<InList>(subject, std::move(items), all_constant, nulls);
}

}  // namespace weir::expr
