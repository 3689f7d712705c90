#include "console/history.hpp"

#include <algorithm>
#include <utility>

#include "console/limits.hpp"

namespace weir::console {
namespace {

using runtime::Step;
using Edge = Graph::Edge;

void add(Figures::Node& node, Step::Kind kind, const runtime::StepCounts& counts) {
  const bool is_query = kind != Step::Kind::source && kind != Step::Kind::dispatch;
  if (kind != Step::Kind::repartitioned && kind != Step::Kind::timed) node.in += counts.in;
  // A row that waited for its turn in a pattern comes by again as time passes, and mostly gives nothing.
  if (kind != Step::Kind::timed) node.filtered += counts.filtered;
  node.dead += counts.dead_letter_count();
  node.written += is_query ? counts.written : counts.out;
  node.failed_expressions += counts.failed_expressions.count;
}

std::uint64_t forked_count(const Edge& edge, const Graph& graph, const runtime::Excerpts& excerpts) {
  std::uint64_t count = 0;
  for (const runtime::StepId step : graph.nodes[edge.from].steps) {
    const auto found = excerpts.written().find({step, graph.nodes[edge.to].topic.value_or(0)});
    if (found != excerpts.written().end()) count += found->second;
  }
  return count;
}

}  // namespace

Figures figures_of(const Moment& moment, const Graph& graph, const runtime::Topology& topology,
                   const runtime::Excerpts& excerpts) {
  Figures figures{
      .at = moment.at, .run = Figures::Node{.in = moment.totals.records}, .commits = moment.commits};
  figures.nodes.resize(graph.nodes.size());
  for (std::size_t step = 0; step < topology.steps.size(); ++step) {
    const runtime::StepCounts& counts = moment.totals.steps[step];
    add(figures.nodes[graph.node_of_step[step]], topology.steps[step].kind, counts);
    figures.run.written += counts.written;
    figures.run.dead += counts.dead_letter_count();
  }

  std::vector<std::uint64_t> arrived(graph.nodes.size());
  std::vector<std::uint64_t> left(graph.nodes.size());
  figures.edges.reserve(graph.edges.size());
  for (const Edge& edge : graph.edges) {
    std::uint64_t& count = figures.edges.emplace_back();
    switch (edge.kind) {
      case Edge::Kind::input: count = moment.totals.steps[edge.step].in; break;
      case Edge::Kind::output: count = figures.nodes[edge.from].written; break;
      case Edge::Kind::forked: count = forked_count(edge, graph, excerpts); break;
      case Edge::Kind::dead_letters: count = figures.nodes[edge.from].dead; break;
    }
    arrived[edge.to] += count;
    left[edge.from] = std::max(left[edge.from], count);
  }
  // A topic is not counted itself, so it goes by its edges.
  for (std::size_t id = 0; id < graph.nodes.size(); ++id) {
    if (graph.nodes[id].steps.empty())
      figures.nodes[id].in = figures.nodes[id].written = std::max(arrived[id], left[id]);
  }
  return figures;
}

History::History(const Figures& start)
    : start_(start.at),
      recent_{start},
      activity_(start.nodes.size(), {.input_at = start.at, .output_at = start.at}) {}

void History::add(Figures figures, const Moment& moment) {
  for (std::size_t id = 0; id < activity_.size(); ++id) {
    const Figures::Node& before = recent_.back().nodes[id];
    const Figures::Node& now = figures.nodes[id];
    if (now.in != before.in) activity_[id].input_at = figures.at;
    if (now.written == before.written) continue;
    activity_[id].output_at = figures.at;
    activity_[id].at_output = now;
  }
  points_.push_back({.at = figures.at, .run = figures.run, .lag = moment.condition.lag()});
  if (points_.size() > limits::history_seconds + 1) points_.pop_front();
  recent_.push_back(std::move(figures));
  if (recent_.size() > limits::rate_seconds + 1) recent_.pop_front();

  const bool is_in_same_write = std::exchange(writes_, moment.writes) == moment.writes && writes_ % 2 == 1;
  ticks_in_write_ = is_in_same_write ? ticks_in_write_ + 1 : 0;
}

}  // namespace weir::console
