#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "sql/grammar.hpp"
#include "sql/row_pattern.hpp"

namespace weir::sql::grammar {
namespace {

using Kind = Pattern::Kind;

constexpr std::string_view pattern_form = "a pattern is like (a b+ (c | d)? FOLLOWED BY e)";
constexpr std::string_view quantifier_form =
    "a quantifier is *, +, ?, {n}, {n,}, {,m} or {n,m}, and a ? after it makes it reluctant";

/// A pattern and its height.
struct Tree {
  Pattern root;
  std::size_t height = 1;

  void add(Tree&& part) {
    height = std::max(height, part.height + 1);
    if (height > limits::sql_depth) throw_too_deep(part.root.span);
    root.parts.push_back(std::move(part.root));
  }
};

class PatternParser {
 public:
  explicit PatternParser(Cursor& cursor) : cursor_(cursor) {}

  Tree parenthesised() {
    Tree empty = open(Kind::sequence);
    cursor_.expect("(", "write PATTERN (a b+ c)");
    if (cursor_.accept(")")) return closed(std::move(empty));
    Tree tree = alternation();
    if (cursor_.at(",")) cursor_.fail(R"x(")")x", "put only spaces between the parts of a pattern");
    cursor_.expect(")", "every ( needs its )");
    return tree;
  }

 private:
  Tree open(Kind kind) { return {{.kind = kind, .span = cursor_.peek().span}}; }

  Tree closed(Tree tree) {
    tree.root.span = cursor_.since(tree.root.span);
    return tree;
  }

  /// A list of one part is that part.
  Tree closed_list(Tree list) {
    if (list.root.parts.size() != 1) return closed(std::move(list));
    return {std::move(list.root.parts.front()), list.height - 1};
  }

  Tree alternation() {
    const Cursor::Level level(cursor_);
    Tree tree = open(Kind::alternation);
    do {
      if (cursor_.at("|"))
        cursor_.fail("a pattern variable", "a single | stands between alternatives, and an empty one is ()");
      tree.add(sequence());
    } while (cursor_.accept("|"));
    return closed_list(std::move(tree));
  }

  bool at_sequence_end() {
    constexpr auto enders = std::to_array<std::string_view>({")", "|", ",", "-", ";"});
    return cursor_.at(TokenKind::end) ||
           std::ranges::any_of(enders, [&](std::string_view symbol) { return cursor_.at(symbol); });
  }

  Tree sequence() {
    Tree tree = open(Kind::sequence);
    tree.add(factor());
    while (!at_sequence_end()) tree.add(continuation());
    return closed_list(std::move(tree));
  }

  Tree continuation() {
    Tree tree = open(Kind::followed_by);
    if (cursor_.accept("NOT")) {
      cursor_.expect("FOLLOWED BY", "write a NOT FOLLOWED BY b; a condition with NOT belongs in DEFINE");
      tree.root.kind = Kind::not_followed_by;
    } else if (!cursor_.accept("FOLLOWED BY")) {
      return factor();
    }
    tree.add(factor());
    return closed(std::move(tree));
  }

  bool at_quantifier() {
    return cursor_.at("*") || cursor_.at("+") || cursor_.at("?") || (cursor_.at("{") && !cursor_.at("{ -"));
  }

  Tree factor() {
    Tree tree = open(Kind::repetition);
    Tree part = primary();
    if (!at_quantifier()) return part;
    tree.add(std::move(part));
    quantifier(tree.root);
    tree.root.is_reluctant = cursor_.accept("?");
    if (at_quantifier()) {
      throw ScriptError(cursor_.peek().span, "a quantifier cannot follow another",
                        "put the first in parentheses, as in (a+){2}");
    }
    return closed(std::move(tree));
  }

  void quantifier(Pattern& repetition) {
    const Token mark = cursor_.take();
    if (mark.text == "+") repetition.least = 1;
    if (mark.text == "?") repetition.most = 1;
    if (mark.text != "{") return;

    const auto count = [&] { return whole_number(cursor_, "a number of rows", quantifier_form); };
    if (!cursor_.at(",")) repetition.least = count();
    if (!cursor_.accept(",")) {
      repetition.most = repetition.least;
    } else if (!cursor_.at("}")) {
      repetition.most = count();
    }
    cursor_.expect("}", quantifier_form);
    if (repetition.most == 0) {
      throw ScriptError(cursor_.since(mark.span), "a quantifier's upper bound must be at least 1",
                        "to say that no such row comes, write NOT FOLLOWED BY");
    }
    if (repetition.most && *repetition.most < repetition.least) {
      throw ScriptError(cursor_.since(mark.span), "the quantifier's upper bound is below its lower bound",
                        fmt::format("write {{{},{}}}", *repetition.most, repetition.least));
    }
  }

  Tree primary() {
    if (cursor_.at("(")) return parenthesised();
    if (cursor_.at("PERMUTE (")) return permutation();
    if (cursor_.at("{ -")) return exclusion();
    Tree tree = open(Kind::variable);
    if (cursor_.accept("FOLLOWED BY") || cursor_.accept("NOT FOLLOWED BY")) {
      throw ScriptError(cursor_.since(tree.root.span), "a pattern variable must come before this",
                        "write a FOLLOWED BY b, or a NOT FOLLOWED BY b");
    }
    if (cursor_.accept("^")) {
      tree.root.kind = Kind::start;
    } else if (cursor_.accept("$")) {
      tree.root.kind = Kind::end;
    } else {
      refuse_clause();
      tree.root.variable = cursor_.name("a pattern variable", pattern_form);
    }
    return tree;
  }

  /// These words may be variables, but not with what follows them here.
  void refuse_clause() {
    if (cursor_.at("WITHIN") && (cursor_.peek(1).kind == TokenKind::integer || cursor_.at("INTERVAL", 1)))
      cursor_.fail(R"x(")")x", "WITHIN comes after the parentheses: PATTERN (a b) WITHIN 5 MINUTES");
    if (cursor_.at("DEFINE") && cursor_.at("AS", 2)) cursor_.fail(R"x(")")x", "every ( needs its )");
  }

  Tree permutation() {
    Tree tree = open(Kind::permutation);
    cursor_.accept("PERMUTE (");
    do {
      tree.add(alternation());
    } while (cursor_.next_item(")"));
    cursor_.expect(")", "write PERMUTE(a, b, c)");
    return closed(std::move(tree));
  }

  Tree exclusion() {
    Tree tree = open(Kind::exclusion);
    cursor_.accept("{ -");
    tree.add(alternation());
    if (!cursor_.accept("- }")) cursor_.fail(R"("-}")", "rows to leave out stand between {- and -}");
    return closed(std::move(tree));
  }

  Cursor& cursor_;
};

}  // namespace

Pattern row_pattern(Cursor& cursor) { return PatternParser(cursor).parenthesised().root; }

}  // namespace weir::sql::grammar
