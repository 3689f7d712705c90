#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "sql/grammar.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::sql::grammar {
namespace {

struct Operator {
  std::string_view symbol;
  ExprKind kind;
  int strength = 0;  ///< The higher, the tighter it binds.
};

constexpr auto value_operators = std::to_array<Operator>({
    {"||", ExprKind::concatenate, 1},
    {"+", ExprKind::add, 2},
    {"-", ExprKind::subtract, 2},
    {"*", ExprKind::multiply, 3},
    {"/", ExprKind::divide, 3},
    {"%", ExprKind::modulo, 3},
});

constexpr auto comparison_operators = std::to_array<Operator>({
    {"=", ExprKind::equal},
    {"<>", ExprKind::not_equal},
    {"!=", ExprKind::not_equal},
    {"<", ExprKind::less},
    {"<=", ExprKind::less_or_equal},
    {">", ExprKind::greater},
    {">=", ExprKind::greater_or_equal},
});

constexpr auto unsupported_lists = std::to_array<Unsupported>({
    {"( SELECT", "use a JOIN", "IN with a subquery"},
});
constexpr auto unsupported_suffixes = std::to_array<Unsupported>({
    {"AT TIME ZONE", "write CONVERT_TZ(timestamp, 'UTC', 'zone')"},
});

[[noreturn]] void throw_misplaced_lambda(Span span) {
  throw ScriptError(span, "a lambda can only be an argument of a function",
                    "write TRANSFORM(array, x => x + 1); \"at least\" is written >=");
}

/// An expression and its height, which a loop can raise without any recursion.
struct Tree {
  Expr root;
  std::size_t height = 1;

  void add(Tree&& operand) {
    height = std::max(height, operand.height + 1);
    if (height > limits::sql_depth) throw_too_deep(operand.root.span);
    root.operands.push_back(std::move(operand.root));
  }
};

class ExpressionParser {
 public:
  explicit ExpressionParser(Cursor& cursor) : cursor_(cursor) {}

  Tree expression() {
    Tree tree = selected_expression();
    if (cursor_.at("-> *")) {
      throw ScriptError({cursor_.peek().span.begin, cursor_.peek(1).span.end},
                        "->* can only end an item of SELECT", "name one field, as in address->city");
    }
    return tree;
  }

  Tree selected_expression() {
    const Cursor::Level level(cursor_);
    Tree tree = chain("OR", ExprKind::logical_or, &ExpressionParser::conjunction);
    cursor_.tallest() = std::max(cursor_.tallest(), tree.height);
    return tree;
  }

 private:
  Tree open(ExprKind kind) { return {{.kind = kind, .span = cursor_.peek().span}}; }

  /// Makes the tree the first operand of a new root.
  static void wrap(Tree& tree, ExprKind kind) {
    Tree parent{{.kind = kind, .span = tree.root.span}};
    parent.add(std::move(tree));
    tree = std::move(parent);
  }

  /// Ends the tree's span at the last token taken.
  void close(Tree& tree) { tree.root.span = cursor_.since(tree.root.span); }

  Tree chain(std::string_view keyword, ExprKind kind, Tree (ExpressionParser::*operand)()) {
    Tree tree = (this->*operand)();
    if (!cursor_.at(keyword)) return tree;
    wrap(tree, kind);
    while (cursor_.accept(keyword)) tree.add((this->*operand)());
    close(tree);
    return tree;
  }

  Tree conjunction() { return chain("AND", ExprKind::logical_and, &ExpressionParser::negation); }

  Tree negation() {
    return cursor_.at("NOT") ? prefixed(ExprKind::logical_not, &ExpressionParser::negation) : predicate();
  }

  Tree prefixed(ExprKind kind, Tree (ExpressionParser::*operand)()) {
    const Cursor::Level level(cursor_);
    Tree tree = open(kind);
    cursor_.take();
    tree.add((this->*operand)());
    close(tree);
    return tree;
  }

  const Operator* peek_operator(std::span<const Operator> operators) {
    if (!cursor_.at(TokenKind::symbol)) return nullptr;
    const auto found = std::ranges::find(operators, cursor_.peek().text, &Operator::symbol);
    return found == operators.end() ? nullptr : &*found;
  }

  Tree predicate() {
    Tree tree = value();
    bool negated = false;
    if (const Operator* comparison = peek_operator(comparison_operators)) {
      cursor_.take();
      wrap(tree, comparison->kind);
      tree.add(value());
    } else if (cursor_.accept("IS")) {
      negated = cursor_.accept("NOT");
      is_test(tree);
    } else {
      negated = cursor_.accept("NOT");
      if (!membership_test(tree)) {
        if (negated) cursor_.fail("BETWEEN, IN or LIKE", "to test for NULL, write IS NOT NULL");
        return tree;
      }
    }
    close(tree);
    if (negated) wrap(tree, ExprKind::logical_not);
    if (peek_operator(comparison_operators) != nullptr) {
      throw ScriptError(cursor_.peek().span, "comparisons cannot be chained",
                        "join them with AND, or put the first in parentheses");
    }
    return tree;
  }

  void is_test(Tree& tree) {
    if (cursor_.accept("NULL")) {
      wrap(tree, ExprKind::is_null);
      return;
    }
    if (!cursor_.accept("DISTINCT")) cursor_.fail("NULL or DISTINCT FROM", "compare values with = or <>");
    cursor_.expect("FROM", "write a IS DISTINCT FROM b");
    wrap(tree, ExprKind::is_distinct_from);
    tree.add(value());
  }

  bool membership_test(Tree& tree) {
    if (cursor_.accept("BETWEEN")) {
      wrap(tree, ExprKind::between);
      tree.add(value());
      cursor_.expect("AND", "write value BETWEEN low AND high");
      tree.add(value());
    } else if (cursor_.accept("IN")) {
      wrap(tree, ExprKind::in_list);
      cursor_.refuse(unsupported_lists);
      cursor_.expect("(", "write value IN (a, b, c)");
      list(")", "values", [&] { tree.add(expression()); });
    } else if (cursor_.accept("LIKE")) {
      wrap(tree, ExprKind::like);
      tree.add(value());
      if (cursor_.at("ESCAPE") && cursor_.peek(1).kind == TokenKind::string) {
        cursor_.take();
        tree.add({*literal(cursor_)});
      }
    } else {
      return false;
    }
    return true;
  }

  /// One or more items and the closer.
  template <class Item>
  void list(std::string_view closer, std::string_view items, const Item& item) {
    do {
      item();
    } while (cursor_.next_item(closer));
    cursor_.close_list(closer, items);
  }

  Tree value(int weakest = 0) {
    Tree tree = signed_operand();
    for (const Operator* next = peek_operator(value_operators); next != nullptr && next->strength >= weakest;
         next = peek_operator(value_operators)) {
      cursor_.take();
      wrap(tree, next->kind);
      tree.add(value(next->strength + 1));
      close(tree);
    }
    return tree;
  }

  Tree signed_operand() {
    if (std::optional<Expr> constant = literal(cursor_)) return suffixed({std::move(*constant)});
    if (cursor_.at("-")) return prefixed(ExprKind::negate, &ExpressionParser::signed_operand);
    if (cursor_.at("+")) return prefixed(ExprKind::unary_plus, &ExpressionParser::signed_operand);
    return suffixed(primary());
  }

  Tree suffixed(Tree tree) {
    while (true) {
      cursor_.refuse(unsupported_suffixes);
      if (cursor_.at("OVER (")) {
        throw ScriptError(cursor_.peek().span, "OVER comes right after the call of a function",
                          "write SUM(amount) OVER (...), and compute with that");
      }
      if (cursor_.at("=>")) throw_misplaced_lambda(cursor_.peek().span);
      if (cursor_.at("-> *")) return tree;
      if (cursor_.accept("->")) {
        wrap(tree, ExprKind::field);
        tree.root.text = cursor_.any_name("a field name", "write column->field").text;
      } else if (cursor_.accept("[")) {
        wrap(tree, ExprKind::subscript);
        tree.add(expression());
        cursor_.expect("]", "write array[position] or map[key]");
      } else {
        return tree;
      }
      close(tree);
    }
  }

  Tree primary() {
    if (cursor_.at("( SELECT")) return subquery();
    if (cursor_.at("(")) return parenthesised();
    if (cursor_.at("CASE")) return case_expression();
    if (cursor_.at("CAST")) return cast();
    if (cursor_.at("ARRAY [")) return array();
    if (cursor_.at("MAP (")) return map();
    if (cursor_.at("STRUCT (")) return structure();
    const Span begin = cursor_.peek().span;
    const Reach said = reach(cursor_);
    Tree tree = cursor_.at_name() && cursor_.at("(", 1) ? call() : column();
    tree.root.reach = said;
    tree.root.span.begin = begin.begin;
    return tree;
  }

  /// Parses a part of the tree's root that has expressions of its own.
  template <class Part>
  auto own_part(Tree& tree, const Part& parse) {
    const std::size_t outside = std::exchange(cursor_.tallest(), 0);
    auto part = parse();
    tree.height = std::max(tree.height, std::exchange(cursor_.tallest(), outside) + 1);
    if (tree.height > limits::sql_depth) throw_too_deep(tree.root.span);
    return part;
  }

  Tree subquery() {
    Tree tree = open(ExprKind::subquery);
    cursor_.take();
    tree.root.subquery = own_part(tree, [&] { return std::make_shared<const Query>(query(cursor_)); });
    cursor_.expect(")", "a subquery stands in parentheses");
    close(tree);
    return tree;
  }

  Tree parenthesised() {
    if (at_lambda()) throw_misplaced_lambda(cursor_.peek().span);
    const Span begin = cursor_.take().span;
    Tree tree = expression();
    cursor_.expect(")", "every ( needs its )");
    tree.root.span = cursor_.since(begin);
    return tree;
  }

  Tree array() {
    Tree tree = open(ExprKind::array);
    cursor_.accept("ARRAY [");
    if (!cursor_.accept("]")) list("]", "elements", [&] { tree.add(expression()); });
    close(tree);
    return tree;
  }

  Tree map() {
    Tree tree = open(ExprKind::map);
    cursor_.accept("MAP (");
    if (!cursor_.accept(")")) {
      list(")", "entries", [&] {
        tree.add(expression());
        cursor_.expect(":=", "write MAP(key := value, ...)");
        tree.add(expression());
      });
    }
    close(tree);
    return tree;
  }

  Tree structure() {
    constexpr std::string_view form = "write STRUCT(name := value, ...)";
    Tree tree = open(ExprKind::structure);
    cursor_.accept("STRUCT (");
    std::vector<Field> fields;
    std::set<std::string> names;
    if (!cursor_.accept(")")) {
      list(")", "fields", [&, form] {
        Name name = cursor_.any_name("a field name", form);
        add_field_name(names, name);
        fields.push_back({.name = std::move(name.text), .declared = std::move(name.declared)});
        cursor_.expect(":=", form);
        tree.add(expression());
      });
    }
    tree.root.type = Type::structure(std::move(fields));
    close(tree);
    return tree;
  }

  /// `x =>` or `(x, y) =>`
  bool at_lambda() {
    if (!cursor_.at("(")) return cursor_.at_name() && cursor_.at("=>", 1);
    std::size_t ahead = 1;
    while (cursor_.at_name(ahead) && cursor_.at(",", ahead + 1)) ahead += 2;
    return cursor_.at_name(ahead) && cursor_.at(") =>", ahead + 1);
  }

  Tree lambda() {
    Tree tree = open(ExprKind::lambda);
    std::set<std::string> names;
    cursor_.accept("(");
    do {
      Token name = cursor_.take();
      if (!names.insert(name.text).second) {
        throw ScriptError(name.span, fmt::format("the lambda has two parameters named {}", quote(name.text)),
                          "rename one of them");
      }
      tree.add(Tree{Expr{.kind = ExprKind::column, .span = name.span, .text = std::move(name.text)}});
    } while (cursor_.accept(","));
    cursor_.accept(")");
    cursor_.accept("=>");
    tree.add(expression());
    close(tree);
    return tree;
  }

  Tree case_expression() {
    constexpr std::string_view form = "write CASE WHEN condition THEN result ... ELSE result END";
    Tree tree = open(ExprKind::searched_case);
    cursor_.take();
    if (!cursor_.at("WHEN")) {
      tree.root.kind = ExprKind::simple_case;
      tree.add(expression());
    }
    cursor_.expect("WHEN", form);
    do {
      tree.add(expression());
      cursor_.expect("THEN", form);
      tree.add(expression());
    } while (cursor_.accept("WHEN"));
    tree.add(cursor_.accept("ELSE") ? expression() : open(ExprKind::null_literal));
    cursor_.expect("END", form);
    close(tree);
    return tree;
  }

  Tree cast() {
    constexpr std::string_view form = "write CAST(value AS type)";
    Tree tree = open(ExprKind::cast);
    cursor_.expect("CAST (", form);
    tree.add(expression());
    cursor_.expect("AS", form);
    tree.root.type = type(cursor_);
    cursor_.expect(")", form);
    close(tree);
    return tree;
  }

  /// As in ksqlDB, `f(*)` is `f()`.
  Tree call() {
    Tree tree = open(ExprKind::call);
    tree.root.text = cursor_.take().text;
    cursor_.take();
    tree.root.qualifier = counted_variable(cursor_, tree.root.text);
    if (!cursor_.accept(")") && !cursor_.accept("* )"))
      list(")", "arguments", [&] { tree.add(at_lambda() ? lambda() : expression()); });
    tree.root.over = own_part(tree, [&] { return over(cursor_); });
    close(tree);
    return tree;
  }

  /// `DECIMAL '1.50'`, the only typed literal that ksqlDB has.
  Tree typed_decimal() {
    Tree tree = open(ExprKind::decimal_literal);
    cursor_.take();
    Token number = cursor_.take();
    if (!Decimal::parse(number.text)) {
      throw ScriptError(number.span, fmt::format("cannot read {} as DECIMAL", quote(number.text)),
                        "write a number, as in DECIMAL '1.50'");
    }
    tree.root.text = std::move(number.text);
    close(tree);
    return tree;
  }

  Tree column() {
    if (cursor_.at(TokenKind::word) && is_built_in_type(cursor_.peek().text) &&
        cursor_.peek(1).kind == TokenKind::string) {
      if (cursor_.peek().text == "DECIMAL") return typed_decimal();
      throw_unsupported({cursor_.peek().span.begin, cursor_.peek(1).span.end}, "a typed literal",
                        fmt::format("write CAST('...' AS {})", cursor_.peek().text));
    }
    Tree tree = open(ExprKind::column);
    Name name = cursor_.name("an expression", "a column, a number or a 'string' belongs here");
    if (cursor_.accept(".")) {
      tree.root.qualifier = std::exchange(name, cursor_.any_name("a column name", "write stream.column"));
      if (cursor_.at(".")) {
        throw ScriptError(cursor_.peek().span, "a column has at most one qualifier",
                          "read a struct's field with ->, as in address->city");
      }
    }
    tree.root.text = std::move(name.text);
    close(tree);
    return tree;
  }

  Cursor& cursor_;
};

std::optional<ExprKind> number_kind(const Token& token) {
  switch (token.kind) {
    case TokenKind::integer: return ExprKind::integer_literal;
    case TokenKind::decimal: return ExprKind::decimal_literal;
    case TokenKind::floating: return ExprKind::double_literal;
    default: return std::nullopt;
  }
}

}  // namespace

Expr expression(Cursor& cursor) { return ExpressionParser(cursor).expression().root; }

Expr selected_expression(Cursor& cursor) { return ExpressionParser(cursor).selected_expression().root; }

std::optional<Expr> literal(Cursor& cursor) {
  Expr constant{.span = cursor.peek().span};
  if (cursor.accept("NULL")) return constant;

  // A number from a variable may have a sign of its own.
  const bool negative = cursor.at("-") && !cursor.peek(1).text.starts_with('-');
  if (const std::optional<ExprKind> kind = number_kind(cursor.peek(negative ? 1 : 0))) {
    constant.kind = *kind;
    if (negative) constant.text = cursor.take().text;
  } else if (cursor.at(TokenKind::string)) {
    constant.kind = ExprKind::string_literal;
  } else if (cursor.at("TRUE") || cursor.at("FALSE")) {
    constant.kind = ExprKind::boolean_literal;
  } else {
    return std::nullopt;
  }
  constant.text += cursor.take().text;
  constant.span = cursor.since(constant.span);
  return constant;
}

std::int64_t whole_number(Cursor& cursor, std::string_view what, std::string_view hint) {
  if (!cursor.at(TokenKind::integer) || cursor.peek().text.starts_with('-')) cursor.fail(what, hint);
  const Token token = cursor.take();
  const std::optional<std::int64_t> number = parse_integer(token.text);
  if (!number) throw ScriptError(token.span, quote(token.text) + " is too large", std::string(hint));
  return *number;
}

}  // namespace weir::sql::grammar
