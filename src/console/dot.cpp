#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "console/graph.hpp"

namespace weir::console {
namespace {

using Kind = Graph::Node::Kind;

/// Graphviz gives a meaning to backslashes, and to HTML's entities.
std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
    if (c == '&') out += "amp;";
  }
  return out;
}

std::string label_of(const Graph::Node& node, const runtime::Topology& topology) {
  std::string name = escaped(node.name);
  switch (node.kind) {
    case Kind::standard_output: return name;
    case Kind::topic: return "topic " + name;
    case Kind::query: return fmt::format("{}\\n{}", name, escaped(node.note));
    case Kind::stream:
    case Kind::table:
      return fmt::format("{} {}{}", name_of(node.kind), name,
                         node.topic ? "\\ntopic " + escaped(topology.topics[*node.topic].name) : "");
  }
  std::unreachable();
}

}  // namespace

std::string to_dot(const Graph& graph, const runtime::Topology& topology) {
  std::string out = "digraph weir {\n  rankdir=LR;\n  node [shape=box, fontname=\"sans-serif\"];\n";
  for (std::size_t id = 0; id < graph.nodes.size(); ++id) {
    const Graph::Node& node = graph.nodes[id];
    out += fmt::format("  n{} [label=\"{}\"{}];\n", id, label_of(node, topology),
                       node.kind == Kind::query ? R"(, style="rounded,filled", fillcolor="#dcebf7")" : "");
  }
  for (const Graph::Edge& edge : graph.edges) {
    out += fmt::format("  n{} -> n{}{};\n", edge.from, edge.to,
                       edge.kind == Graph::Edge::Kind::dead_letters ? " [style=dashed, color=gray]" : "");
  }
  return out + "}\n";
}

}  // namespace weir::console
