#pragma once

#include <cstdint>
#include <vector>

#include "pattern/automaton.hpp"

namespace weir::pattern {

/// A pattern as nodes, most of which take no row. An Automaton is what is left without those.
struct Graph {
  using NodeId = std::uint32_t;
  struct Node {
    enum class Kind : std::uint8_t {
      position,  ///< `value` says which. Its row leads to `next`.
      choice,    ///< `next`, or else `other`.
      anchor,    ///< Only before a key's first row.
      /// An iteration begins, of a loop inside `value` others.
      enter,
      /// It ends. If it took no row, so does the loop, at `other`.
      leave,
    };
    Kind kind = Kind::position;
    std::uint32_t value = 0;
    NodeId next = 0;
    NodeId other = 0;
  };

  std::vector<Node> nodes;
  /// Their `next` is still empty.
  std::vector<Position> positions;
  NodeId entry = 0;
};

/// Throws ScriptError.
Graph build_graph(const sql::Pattern& pattern, const Definition& definition);

}  // namespace weir::pattern
