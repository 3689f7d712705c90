#include "console/graph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "plan/layout.hpp"
#include "plan/plan.hpp"

namespace weir::console {
namespace {

using runtime::Step;
using runtime::StepId;
using runtime::TopicId;
using Node = Graph::Node;
using Edge = Graph::Edge;

/// Where each statement of a script ends: after a semicolon that is in no quotes and no comment.
std::vector<std::size_t> statement_ends(std::string_view script) {
  constexpr auto enclosures = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"'", "'"}, {"\"", "\""}, {"`", "`"}, {"--", "\n"}, {"/*", "*/"}});
  std::vector<std::size_t> ends;
  for (std::size_t at = 0; (at = script.find_first_of("'\"`-/;", at)) != std::string_view::npos; ++at) {
    if (script[at] == ';') ends.push_back(at + 1);
    for (const auto& [opening, closing] : enclosures) {
      if (!script.substr(at).starts_with(opening)) continue;
      at = std::min(script.find(closing, at + opening.size()), script.size()) + closing.size() - 1;
      break;
    }
  }
  return ends;
}

/// With the comments before it.
std::string_view statement_at(std::string_view script, const std::vector<std::size_t>& ends,
                              std::size_t position) {
  const auto end = std::ranges::upper_bound(ends, position);
  const std::size_t begin = end == ends.begin() ? 0 : *(end - 1);
  return trim(script.substr(begin, end == ends.end() ? std::string_view::npos : *end - begin));
}

std::string note_of(const plan::Query& query) {
  std::vector<std::string_view> parts;
  const auto add = [&](std::string_view part) {
    if (!std::ranges::contains(parts, part)) parts.push_back(part);
  };
  const auto add_operations = [&](const plan::Path& path) {
    for (const auto& operation : path.operations) {
      if (std::holds_alternative<plan::Filter>(*operation)) add("filter");
      if (std::holds_alternative<plan::Split>(*operation)) add("split");
      if (std::holds_alternative<plan::GlobalLookup>(*operation)) add("join");
    }
  };
  for (const plan::Query::Read& read : query.reads) std::ranges::for_each(read.paths, add_operations);
  for (const plan::Query::PlacedNode& placed : query.nodes) {
    const auto* aggregation = std::get_if<operators::Aggregation>(&placed.node->spec);
    add(aggregation != nullptr && aggregation->windows ? std::string_view("window") : placed.name);
    add_operations(placed.out);
  }
  return parts.empty() ? "select" : fmt::to_string(fmt::join(parts, ", "));
}

class Builder {
 public:
  explicit Builder(const runtime::Pipeline& pipeline)
      : plan_(pipeline.plan()),
        topology_(pipeline.topology()),
        script_(pipeline.text()),
        ends_(statement_ends(script_)) {
    for (const plan::Query& query : plan_.queries) unplaced_[query.name].push_back(&query);
    for (const plan::Stream& stream : plan_.streams) streams_[stream.name] = &stream;
    for (const plan::Intake& intake : plan_.intakes) {
      if (intake.readers.size() != 1 || !intake.prints.empty()) continue;
      const plan::Stream& stream = plan_.streams[intake.readers.front().stream];
      if (stream.topics.size() == 1 && !stream.event_types) sole_readers_[intake.topic] = &stream;
    }
    for (StepId step = 0; step < topology_.steps.size(); ++step) {
      const std::size_t node = place(step);
      graph_.nodes[node].steps.push_back(step);
      graph_.node_of_step.push_back(node);
    }
    for (const runtime::StatefulQuery& query : topology_.stateful_queries) {
      for (const TopicId topic : query.internal_topics) {
        if (topology_.topics[topic].role == runtime::Topic::Role::changelog)
          graph_.nodes[queries_.at(query.name)].changelogs.push_back(topic);
      }
    }
  }

  [[nodiscard]] Graph take() && { return std::move(graph_); }

 private:
  std::size_t place(StepId id) {
    const Step& step = topology_.steps[id];
    switch (step.kind) {
      case Step::Kind::dispatch: return topic_node(topology_.topics[step.input].name);
      case Step::Kind::source: return place_source(id);
      case Step::Kind::query:
      case Step::Kind::console: return place_query(id);
      case Step::Kind::repartitioned:
      case Step::Kind::timed: return queries_.at(step.name);
    }
    std::unreachable();
  }

  std::size_t add(Node node) {
    graph_.nodes.push_back(std::move(node));
    return graph_.nodes.size() - 1;
  }

  void link(Edge::Kind kind, std::size_t from, std::size_t to, StepId step = 0) {
    if (links_.emplace(kind, from, to, step).second)
      graph_.edges.push_back({.kind = kind, .from = from, .to = to, .step = step});
  }

  [[nodiscard]] std::string sql_at(Span span) const {
    return span.end == 0 || span.end > script_.size() ? ""
                                                      : std::string(statement_at(script_, ends_, span.begin));
  }

  [[nodiscard]] Node node_for(const plan::Stream& stream) const {
    return {.kind = stream.table ? Node::Kind::table : Node::Kind::stream,
            .name = stream.name,
            .note = std::string(name_of(stream.value.format)),
            .sql = sql_at(stream.span)};
  }

  std::size_t topic_node(const std::string& name) {
    if (const auto found = topics_.find(name); found != topics_.end()) return found->second;
    const auto reader = sole_readers_.find(name);
    Node node = reader == sole_readers_.end() ? Node{.name = name} : node_for(*reader->second);
    node.topic = topology_.find_topic(name);
    return topics_[name] = add(std::move(node));
  }

  void link_dead_letters(std::size_t from, const plan::DeadLetters& dead_letters) {
    if (topology_.find_topic(dead_letters.topic.name))
      link(Edge::Kind::dead_letters, from, topic_node(dead_letters.topic.name));
  }

  std::size_t place_source(StepId id) {
    const Step& step = topology_.steps[id];
    const std::string& topic = topology_.topics[step.input].name;
    const plan::Stream& stream = *streams_.at(step.name);
    source_ = topic_node(topic);
    if (!sole_readers_.contains(topic)) {
      if (!sources_.contains(step.name)) sources_[step.name] = add(node_for(stream));
      link(Edge::Kind::input, source_, sources_[step.name], id);
      source_ = sources_[step.name];
    }
    link_dead_letters(source_, stream.dead_letters);
    return source_;
  }

  std::size_t place_query(StepId id) {
    const Step& step = topology_.steps[id];
    const runtime::Topic& input = topology_.topics[step.input];
    if (input.is_literal()) return place_literals(step);
    const bool is_console = step.kind == Step::Kind::console;
    const bool is_print = !unplaced_.contains(step.name);
    // Statements that only show rows may share a name.
    if (is_console ? step.first_of_statement == id : !queries_.contains(step.name)) {
      const std::size_t node = queries_[step.name] =
          add({.kind = Node::Kind::query, .name = step.name, .note = "print"});
      if (!is_print) describe_query(node);
      if (is_console) link(Edge::Kind::output, node, standard_output());
    }
    const std::size_t node = is_console && step.first_of_statement != id
                                 ? graph_.node_of_step[step.first_of_statement]
                                 : queries_.at(step.name);
    link(Edge::Kind::input, is_print ? topic_node(input.name) : source_, node, id);
    return node;
  }

  void describe_query(std::size_t id) {
    Node& node = graph_.nodes[id];
    std::vector<const plan::Query*>& namesakes = unplaced_.at(node.name);
    const plan::Query& query = *namesakes.front();
    if (namesakes.size() > 1) namesakes.erase(namesakes.begin());
    node.note = note_of(query);
    node.sql = sql_at(query.span);
    node.has_idle_timeout = query.time.idle_timeout.has_value();
    node.is_timed = plan::is_timed(query);

    const std::vector<plan::ToStream> sinks = query.sinks();
    for (const plan::ToStream& sink : sinks)
      link_sink(sinks.size() > 1 ? Edge::Kind::forked : Edge::Kind::output, id, sink.stream);
    for (const plan::Query::Read& read : query.reads) link_dead_letters(id, read.dead_letters);
    if (!query.nodes.empty()) link_dead_letters(id, query.dead_letters);
  }

  std::size_t place_literals(const Step& step) {
    const std::size_t node = add({.kind = Node::Kind::query, .name = step.name, .note = "insert"});
    link_sink(Edge::Kind::output, node, plan_.literals[next_literals_++].stream);
    return node;
  }

  void link_sink(Edge::Kind kind, std::size_t from, std::size_t position) {
    const plan::Stream& stream = plan_.streams[position];
    const std::size_t to = topic_node(stream.topics.front().name);
    if (graph_.nodes[to].note.empty()) graph_.nodes[to].note = name_of(stream.value.format);
    link(kind, from, to);
  }

  std::size_t standard_output() {
    if (!standard_output_)
      standard_output_ = add({.kind = Node::Kind::standard_output, .name = "standard output"});
    return *standard_output_;
  }

  const plan::Plan& plan_;
  const runtime::Topology& topology_;
  std::string_view script_;
  std::vector<std::size_t> ends_;
  std::map<std::string, std::vector<const plan::Query*>> unplaced_;
  std::map<std::string, const plan::Stream*> streams_;
  std::map<std::string, const plan::Stream*> sole_readers_;  // by topic

  Graph graph_;
  std::set<std::tuple<Edge::Kind, std::size_t, std::size_t, StepId>> links_;
  // Nodes, by name.
  std::map<std::string, std::size_t> topics_;
  std::map<std::string, std::size_t> sources_;
  std::map<std::string, std::size_t> queries_;
  std::optional<std::size_t> standard_output_;
  /// The last one placed. The steps of its queries follow its own.
  std::size_t source_ = 0;
  std::size_t next_literals_ = 0;
};

}  // namespace

bool Graph::has_forks() const { return std::ranges::contains(edges, Edge::Kind::forked, &Edge::kind); }

Graph graph_of(const runtime::Pipeline& pipeline) { return Builder(pipeline).take(); }

std::string_view name_of(Node::Kind kind) {
  constexpr auto names = std::to_array<std::string_view>({"topic", "stream", "table", "query", "output"});
  return names[std::to_underlying(kind)];
}

}  // namespace weir::console
