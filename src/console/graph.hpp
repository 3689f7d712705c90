#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/pipeline.hpp"

namespace weir::console {

/// A pipeline as it is drawn.
struct Graph {
  struct Node {
    /// A topic that one stream or table reads, and nothing else does, is one node with it.
    enum class Kind : std::uint8_t { topic, stream, table, query, standard_output };

    Kind kind = Kind::topic;
    std::string name;
    std::optional<runtime::TopicId> topic;
    /// Its format, or for a query the steps that it has.
    std::string note;
    /// The statement that made it, as it was written. Empty if none did.
    std::string sql;
    std::vector<runtime::StepId> steps;
    /// The changelogs of a query with state.
    std::vector<runtime::TopicId> changelogs;
    /// Time moves on for it while its input is quiet.
    bool has_idle_timeout = false;
    /// It has a window, a timed join, a pattern or an OVER.
    bool is_timed = false;
  };

  struct Edge {
    enum class Kind : std::uint8_t {
      /// What `step` takes in.
      input,
      /// What the query writes.
      output,
      /// What it writes to one of several topics.
      forked,
      dead_letters,
    };

    Kind kind = Kind::input;
    std::size_t from = 0;
    std::size_t to = 0;
    runtime::StepId step = 0;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  /// By StepId.
  std::vector<std::size_t> node_of_step;

  [[nodiscard]] bool has_forks() const;
};

Graph graph_of(const runtime::Pipeline& pipeline);

std::string_view name_of(Graph::Node::Kind kind);

/// In Graphviz's language.
std::string to_dot(const Graph& graph, const runtime::Topology& topology);

}  // namespace weir::console
