// The plan and the figures, for the page.

#include <algorithm>
#include <chrono>
#include <ranges>
#include <tuple>
#include <utility>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "console/json_text.hpp"
#include "console/limits.hpp"
#include "console/page_data.hpp"

namespace weir::console {
namespace {

using runtime::Topology;
using runtime::Vitals;

std::int64_t millis_between(Figures::Time earlier, Figures::Time later) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(later - earlier).count();
}

JsonArray lines_of(std::string_view sql) {
  JsonArray lines;
  for (const auto part : std::views::split(sql, '\n')) {
    std::string line;
    for (const char c : part) {
      if (c == '\t') {
        line += "    ";
      } else if (c != '\r') {
        line += c;
      }
    }
    lines.add(line);
  }
  return lines;
}

JsonObject counts_json(const Figures::Node& now, const Figures::Node& before = {}) {
  return JsonObject()
      .add("in", now.in - before.in)
      .add("filtered", now.filtered - before.filtered)
      .add("dead", now.dead - before.dead)
      .add("written", now.written - before.written)
      .add("failedExpressions", now.failed_expressions - before.failed_expressions);
}

JsonObject place_json(Vitals::Place place, const Topology& topology) {
  const runtime::Topic& topic = topology.topics[place.topic];
  return JsonObject()
      .add("topic", topic.name)
      .add("partition", place.partition)
      .add("isInternal", topic.is_internal());
}

JsonArray tasks_json(const Condition::Query& query, const Topology& topology) {
  JsonArray tasks;
  for (const Vitals::Query& task : query.tasks | std::views::take(limits::listed_partitions)) {
    tasks.add(place_json(task.place, topology)
                  .add("watermark", task.watermark)
                  .add("heldBy", task.held_by.transform(
                                     [&](Vitals::Place place) { return place_json(place, topology); }))
                  .add("waiting", task.waiting)
                  .add("nextDue", task.next_due));
  }
  return tasks;
}

JsonArray inputs_json(const Condition& condition, const Topology& topology) {
  std::vector<std::pair<Vitals::Place, Condition::Input>> inputs(condition.inputs.begin(),
                                                                 condition.inputs.end());
  if (inputs.size() > limits::listed_partitions) {
    std::ranges::stable_sort(inputs, std::greater(), [](const auto& entry) {
      return std::tuple(entry.second.is_awaited, entry.second.lag);
    });
    inputs.resize(limits::listed_partitions);
  }
  JsonArray list;
  for (const auto& [place, input] : inputs)
    list.add(place_json(place, topology)
                 .add("position", input.position)
                 .add("lag", input.lag)
                 .add("isAwaited", input.is_awaited));
  return list;
}

JsonArray nodes_json(const Moment& moment, const Figures& figures, const History& history, const Graph& graph,
                     const Topology& topology) {
  std::map<std::optional<runtime::TopicId>, std::optional<std::int64_t>> lags;
  for (const auto& [place, input] : moment.condition.inputs) {
    if (input.lag) lags[place.topic] = lags[place.topic].value_or(0) + *input.lag;
  }
  JsonArray nodes;
  for (std::size_t id = 0; id < graph.nodes.size(); ++id) {
    const History::Activity& activity = history.activity()[id];
    const Condition::Query& query = moment.condition.queries[id];
    nodes.add(
        JsonObject()
            .add("total", counts_json(figures.nodes[id]))
            .add("recent", counts_json(figures.nodes[id], history.earlier().nodes[id]))
            .add("sinceOutput", counts_json(figures.nodes[id], activity.at_output))
            .add("inputAge", millis_between(activity.input_at, moment.at))
            .add("outputAge", millis_between(activity.output_at, moment.at))
            .add("lag", lags[graph.nodes[id].topic])
            .add("waiting", query.waiting)
            .add("entries", query.entries)
            .add("bytes", query.bytes)
            .add("restored", query.is_restoring ? std::optional(query.restore_progress()) : std::nullopt)
            .add("tasks", tasks_json(query, topology)));
  }
  return nodes;
}

}  // namespace

std::string plan_json(const Title& title, const Graph& graph, const Topology& topology) {
  JsonArray nodes;
  for (const Graph::Node& node : graph.nodes) {
    const runtime::Topic* topic = node.topic ? &topology.topics[*node.topic] : nullptr;
    nodes.add(JsonObject()
                  .add("kind", name_of(node.kind))
                  .add("name", node.name)
                  .add("topic", topic != nullptr ? std::optional(topic->name) : std::nullopt)
                  .add("holdsOnlyDeadLetters", topic != nullptr && !topic->is_read && !topic->is_sink)
                  .add("note", node.note)
                  .add("sql", lines_of(node.sql))
                  .add("hasState", !node.changelogs.empty())
                  .add("isTimed", node.is_timed)
                  .add("hasIdleTimeout", node.has_idle_timeout));
  }
  JsonArray edges;
  for (const Graph::Edge& edge : graph.edges)
    edges.add(JsonObject()
                  .add("from", edge.from)
                  .add("to", edge.to)
                  .add("isDeadLetters", edge.kind == Graph::Edge::Kind::dead_letters));
  return JsonObject()
      .add("name", title.name)
      .add("isOnKafka", title.is_on_kafka)
      .add("nodes", nodes)
      .add("edges", edges)
      .text();
}

std::string status_json(const Moment& moment, const Figures& figures, const History& history,
                        const Graph& graph, const Topology& topology) {
  const Figures& earlier = history.earlier();
  JsonArray edges;
  for (std::size_t id = 0; id < graph.edges.size(); ++id) edges.add(figures.edges[id] - earlier.edges[id]);
  JsonArray points;
  for (const History::Point& point : history.points()) {
    points.add(JsonArray()
                   .add(millis_between(history.start(), point.at))
                   .add(point.run.in)
                   .add(point.run.written)
                   .add(point.run.dead)
                   .add(point.lag));
  }
  JsonArray warnings;
  for (const log::Entry& entry : log::recent_warnings())
    warnings.add(JsonObject().add("at", entry.millis).add("message", entry.message));
  const std::uint64_t commits = figures.commits.count - earlier.commits.count;
  const double commit_millis = 1000 * (figures.commits.seconds - earlier.commits.seconds);
  return JsonObject()
      .add("now", wall_clock_millis())
      .add("uptime", millis_between(history.start(), moment.at))
      .add("span", millis_between(earlier.at, moment.at))
      .add("status", name_of(moment.status))
      .add("isBlocked", history.is_blocked())
      .add("total", counts_json(figures.run))
      .add("recent", counts_json(figures.run, earlier.run))
      .add("lag", moment.condition.lag())
      .add("progress", moment.progress)
      .add("commitTime",
           commits > 0 ? std::optional(commit_millis / static_cast<double>(commits)) : std::nullopt)
      .add("failedCommits", figures.commits.failed)
      .add("nodes", nodes_json(moment, figures, history, graph, topology))
      .add("edges", edges)
      .add("inputs", inputs_json(moment.condition, topology))
      .add("warnings", warnings)
      .add("history", points)
      .text();
}

}  // namespace weir::console
