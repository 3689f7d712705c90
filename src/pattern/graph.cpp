#include "pattern/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/text.hpp"

namespace weir::pattern {
namespace {

using sql::Pattern;
using NodeId = Graph::NodeId;
using NodeKind = Graph::Node::Kind;

/// Groups and empty patterns make no position, and yet take time to write out.
constexpr std::size_t parts_per_position = 16;

/// What lies around a part of the pattern.
struct Place {
  /// Nothing can come after it.
  bool is_last = true;
  bool is_excluded = false;
  std::uint32_t loops = 0;

  [[nodiscard]] Place before_more() const { return {false, is_excluded, loops}; }
};

/// Works from the pattern's end: each function is given what follows a part, and gives the part's first node.
class GraphBuilder {
 public:
  GraphBuilder(const Pattern& whole, const Definition& definition) : whole_(whole), definition_(definition) {}

  Graph build() && {
    const NodeId held = add_loop({.kind = Position::Kind::held});
    graph_.entry = add(whole_, add_position({.kind = Position::Kind::matched}, held), {});
    return std::move(graph_);
  }

 private:
  NodeId add(const Pattern& part, NodeId next, Place place) {
    if (++parts_ > parts_per_position * limits::pattern_positions) refuse_size();
    switch (part.kind) {
      case Pattern::Kind::variable: {
        const Label::Role role = place.is_excluded ? Label::Role::excluded : Label::Role::shown;
        return add_position({.label = {.role = role, .variable = variable_of(part)}}, next);
      }
      case Pattern::Kind::start: return add_node({.kind = NodeKind::anchor, .next = next});
      case Pattern::Kind::end:
        if (!place.is_last) throw ScriptError(part.span, "$ can only end the pattern");
        return add_loop({.kind = Position::Kind::end});
      case Pattern::Kind::sequence: return add_sequence(part.parts, next, place);
      case Pattern::Kind::alternation: return add_alternation(part, next, place);
      case Pattern::Kind::permutation: return add_permutation(part, next, place.before_more());
      case Pattern::Kind::repetition: return add_repetition(part, next, place.before_more());
      case Pattern::Kind::exclusion:
        refuse_with_unmatched_rows(part, "an exclusion");
        place.is_excluded = true;
        return add(part.parts.front(), next, place);
      case Pattern::Kind::followed_by:
      case Pattern::Kind::not_followed_by: break;
    }
    return add_sequence({&part, 1}, next, place);
  }

  NodeId add_sequence(std::span<const Pattern> parts, NodeId next, Place place) {
    for (; !parts.empty(); place = place.before_more()) {
      const Pattern& last = parts.back();
      if (last.kind == Pattern::Kind::not_followed_by) {
        next = add_absence(parts, place);
        continue;
      }
      parts = parts.first(parts.size() - 1);
      next = last.kind == Pattern::Kind::followed_by ? add_follower(last, parts, next, place)
                                                     : add(last, next, place);
    }
    return next;
  }

  NodeId add_follower(const Pattern& part, std::span<const Pattern>& before, NodeId next, Place place) {
    refuse_with_unmatched_rows(part, "FOLLOWED BY");
    const NodeId follower = add(part.parts.front(), next, place);
    Variables shunned = take_forbidden(before);
    add_first_variables(part.parts.front(), shunned);
    const NodeId choice = add_node({.kind = NodeKind::choice, .other = follower});
    const NodeId gap = add_position(
        {.kind = Position::Kind::gap, .label = {.role = Label::Role::gap}, .shunned = listed(shunned)},
        choice);
    graph_.nodes[choice].next = gap;
    return choice;
  }

  NodeId add_absence(std::span<const Pattern>& parts, Place place) {
    const Span span = parts.back().span;
    if (!place.is_last) {
      throw ScriptError(span, "NOT FOLLOWED BY must end the pattern, or stand before FOLLOWED BY",
                        "write a NOT FOLLOWED BY n FOLLOWED BY b, for no n between a and b");
    }
    if (!definition_.within) {
      throw ScriptError(span, "a pattern that ends in NOT FOLLOWED BY needs WITHIN",
                        "say how long to wait, as in PATTERN (...) WITHIN 15 MINUTES");
    }
    return add_loop({.kind = Position::Kind::absence, .shunned = listed(take_forbidden(parts))});
  }

  /// Takes each NOT FOLLOWED BY from the end of `parts`.
  Variables take_forbidden(std::span<const Pattern>& parts) const {
    Variables forbidden;
    for (; !parts.empty() && parts.back().kind == Pattern::Kind::not_followed_by;
         parts = parts.first(parts.size() - 1))
      add_forbidden(parts.back().parts.front(), forbidden);
    return forbidden;
  }

  void add_forbidden(const Pattern& part, Variables& set) const {
    if (part.kind == Pattern::Kind::variable) {
      set.set(variable_of(part));
    } else if (part.kind == Pattern::Kind::alternation ||
               (part.kind == Pattern::Kind::sequence && part.parts.size() == 1)) {
      for (const Pattern& choice : part.parts) add_forbidden(choice, set);
    } else {
      throw ScriptError(part.span, "NOT FOLLOWED BY takes a variable, or a choice of variables",
                        "write NOT FOLLOWED BY paid, or NOT FOLLOWED BY (paid | cancelled)");
    }
  }

  /// Adds those that the part's first row may have. Returns whether the part can match no row.
  bool add_first_variables(const Pattern& part, Variables& set) const {
    const auto add_first = [&](const Pattern& inner) { return add_first_variables(inner, set); };
    switch (part.kind) {
      case Pattern::Kind::variable: set.set(variable_of(part)); return false;
      case Pattern::Kind::not_followed_by: return true;
      case Pattern::Kind::repetition:
        return part.most == 0 || add_first(part.parts.front()) || part.least == 0;
      case Pattern::Kind::alternation: return std::ranges::count_if(part.parts, add_first) > 0;
      case Pattern::Kind::permutation:
        return std::ranges::count_if(part.parts, add_first) == std::ssize(part.parts);
      default: return std::ranges::all_of(part.parts, add_first);
    }
  }

  NodeId add_alternation(const Pattern& part, NodeId next, Place place) {
    std::vector<NodeId> ways;
    ways.reserve(part.parts.size());
    for (const Pattern& way : part.parts) ways.push_back(add(way, next, place));
    return add_choices(ways);
  }

  NodeId add_permutation(const Pattern& part, NodeId next, Place place) {
    std::vector<std::size_t> order(part.parts.size());
    std::ranges::iota(order, 0);
    std::vector<NodeId> ways;
    do {
      NodeId way = next;
      for (const std::size_t index : std::views::reverse(order)) way = add(part.parts[index], way, place);
      ways.push_back(way);
    } while (std::ranges::next_permutation(order).found);
    return add_choices(ways);
  }

  NodeId add_choices(std::span<const NodeId> ways) {
    NodeId rest = ways.back();
    for (const NodeId way : std::views::reverse(ways.first(ways.size() - 1)))
      rest = add_node({.kind = NodeKind::choice, .next = way, .other = rest});
    return rest;
  }

  NodeId add_repetition(const Pattern& part, NodeId exit, Place place) {
    const Pattern& body = part.parts.front();
    const auto optionally = [&](NodeId iteration) {
      return Graph::Node{.kind = NodeKind::choice,
                         .next = part.is_reluctant ? exit : iteration,
                         .other = part.is_reluctant ? iteration : exit};
    };
    NodeId rest = exit;
    if (part.most) {
      for (std::int64_t count = *part.most; count > part.least; --count)
        rest = add_node(optionally(add_iteration(body, rest, exit, place)));
      if (part.least > 0) rest = add_iteration(body, rest, exit, place);
    } else {
      const NodeId loop = add_node({});
      const NodeId iteration = add_iteration(body, loop, exit, place);
      graph_.nodes[loop] = optionally(iteration);
      rest = part.least > 0 ? iteration : loop;
    }
    for (std::int64_t count = 1; count < part.least; ++count) rest = add(body, rest, place);
    return rest;
  }

  /// One that reaches the minimum or lies beyond it, and so ends the loop if it takes no row.
  NodeId add_iteration(const Pattern& body, NodeId again, NodeId exit, Place place) {
    const std::uint32_t depth = place.loops++;
    const NodeId leave = add_node({.kind = NodeKind::leave, .value = depth, .next = again, .other = exit});
    return add_node({.kind = NodeKind::enter, .value = depth, .next = add(body, leave, place)});
  }

  NodeId add_node(const Graph::Node& node) {
    graph_.nodes.push_back(node);
    return static_cast<NodeId>(graph_.nodes.size() - 1);
  }

  NodeId add_position(Position position, NodeId next) {
    constexpr std::size_t own_positions = 2;
    if (graph_.positions.size() == limits::pattern_positions + own_positions) refuse_size();
    graph_.positions.push_back(std::move(position));
    return add_node({.value = static_cast<PositionId>(graph_.positions.size() - 1), .next = next});
  }

  /// A position that leads only to itself.
  NodeId add_loop(Position position) {
    return add_position(std::move(position), static_cast<NodeId>(graph_.nodes.size()));
  }

  [[nodiscard]] Variable variable_of(const Pattern& part) const {
    const auto found =
        std::ranges::find(definition_.variables, part.variable.text, &Definition::Condition::name);
    return static_cast<Variable>(found - definition_.variables.begin());
  }

  [[nodiscard]] std::vector<Variable> listed(const Variables& set) const {
    std::vector<Variable> list;
    for (std::size_t variable = 0; variable < definition_.variables.size(); ++variable) {
      if (set[variable]) list.push_back(static_cast<Variable>(variable));
    }
    return list;
  }

  void refuse_with_unmatched_rows(const Pattern& part, std::string_view what) const {
    if (definition_.rows != sql::RowsPerMatch::all_and_unmatched) return;
    throw ScriptError(part.span,
                      fmt::format("WITH UNMATCHED ROWS gives every row, and {} leaves some out", what),
                      "give those rows a variable of their own, or remove WITH UNMATCHED ROWS");
  }

  [[noreturn]] void refuse_size() const {
    throw ScriptError(whole_.span,
                      fmt::format("written out, the pattern has more variables than the limit of {}",
                                  with_commas(limits::pattern_positions)),
                      "{n} repeats its part n times, and PERMUTE has every order of its parts");
  }

  const Pattern& whole_;
  const Definition& definition_;
  Graph graph_;
  std::size_t parts_ = 0;
};

}  // namespace

Graph build_graph(const sql::Pattern& pattern, const Definition& definition) {
  return GraphBuilder(pattern, definition).build();
}

}  // namespace weir::pattern
