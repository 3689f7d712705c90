#include "pattern/automaton.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "pattern/graph.hpp"
#include "pattern/index.hpp"

namespace weir::pattern {
namespace {

using NodeKind = Graph::Node::Kind;

/// Choices and loops lie between positions, and take time to pass.
constexpr std::size_t visits_per_transition = 8;

/// Finds the positions that can be reached without a row, in the order in which backtracking would try them.
class Explorer {
 public:
  Explorer(const Graph& graph, Span span) : graph_(graph), span_(span) {}

  std::vector<PositionId> from(Graph::NodeId node, bool is_at_first_row) {
    std::vector<PositionId> found;
    visited_.clear();
    index_.clear();
    pending_.assign({{.node = node}});
    while (!pending_.empty()) {
      const Visit visit = pending_.back();
      pending_.pop_back();
      if (!is_new(visit)) continue;
      const Graph::Node& here = graph_.nodes[visit.node];
      if (here.kind != NodeKind::position) {
        pass(here, visit.empty_from, is_at_first_row);
        continue;
      }
      found.push_back(here.value);
      if (graph_.positions[here.value].is_match()) break;
    }
    transitions_ += found.size();
    if (transitions_ > limits::pattern_transitions) refuse();
    return found;
  }

 private:
  static constexpr std::uint32_t no_loop = std::numeric_limits<std::uint32_t>::max();

  struct Visit {
    Graph::NodeId node = 0;
    /// The depth of the outermost loop whose iteration has taken no row yet.
    std::uint32_t empty_from = no_loop;
    bool operator==(const Visit&) const = default;
  };

  bool is_new(Visit visit) {
    if (++visits_ > visits_per_transition * limits::pattern_transitions) refuse();
    // A row makes every iteration around it non-empty.
    if (graph_.nodes[visit.node].kind == NodeKind::position) visit.empty_from = no_loop;
    const auto is_same = [&](std::uint32_t number) { return visited_[number] == visit; };
    if (index_.find_or_add(mixed(mixed(0, visit.node), visit.empty_from), visited_.size(), is_same))
      return false;
    visited_.push_back(visit);
    return true;
  }

  void pass(const Graph::Node& node, std::uint32_t empty_from, bool is_at_first_row) {
    if (node.kind == NodeKind::anchor && !is_at_first_row) return;
    if (node.kind == NodeKind::leave && empty_from <= node.value) {
      pending_.push_back({.node = node.other, .empty_from = empty_from == node.value ? no_loop : empty_from});
      return;
    }
    if (node.kind == NodeKind::choice) pending_.push_back({.node = node.other, .empty_from = empty_from});
    if (node.kind == NodeKind::enter) empty_from = std::min(empty_from, node.value);
    pending_.push_back({.node = node.next, .empty_from = empty_from});
  }

  [[noreturn]] void refuse() const {
    throw ScriptError(
        span_,
        fmt::format("the pattern has more ways from one variable to the next than the limit of {}",
                    with_commas(limits::pattern_transitions)),
        "repeat a part that cannot be empty, as in a{0,5000} for (a?){5000}");
  }

  const Graph& graph_;
  Span span_;
  std::vector<Visit> pending_;
  std::vector<Visit> visited_;
  Index index_;
  std::size_t visits_ = 0;
  std::size_t transitions_ = 0;
};

}  // namespace

Automaton build_automaton(const sql::Pattern& pattern, const Definition& definition) {
  Graph graph = build_graph(pattern, definition);
  Explorer explorer(graph, pattern.span);
  for (const Graph::Node& node : graph.nodes) {
    if (node.kind == NodeKind::position)
      graph.positions[node.value].next = explorer.from(node.next, /*is_at_first_row=*/false);
  }
  Automaton automaton;
  automaton.start = explorer.from(graph.entry, /*is_at_first_row=*/false);
  automaton.first_start = explorer.from(graph.entry, /*is_at_first_row=*/true);
  automaton.positions = std::move(graph.positions);
  return automaton;
}

}  // namespace weir::pattern
