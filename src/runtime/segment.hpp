#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "runtime/blueprint.hpp"

namespace weir::runtime {

/// A part of a query that no repartition topic cuts. One task runs each partition of it, with one watermark.
struct Segment {
  std::size_t query = 0;
  std::vector<Entry> entries;
  /// Those whose rows come from their repartition topic.
  std::vector<Port> ports;
  /// In the query's order.
  std::vector<std::size_t> nodes;

  /// Its entries' topics, then its ports'.
  [[nodiscard]] std::vector<TopicId> inputs(const Numbering& numbering) const;
};

/// `partitions` are a placement's, and say which repartition topics are used.
std::vector<Segment> segments_of(const Blueprint& blueprint, std::size_t query,
                                 std::span<const std::int32_t> partitions);

/// Where rows come into a port from: an entry, or a node.
using Way = std::variant<Entry, std::size_t>;
/// In an order that only a change of the query's signature can change.
std::vector<Way> ways_into(const Blueprint& blueprint, std::size_t query, Port port);

/// Sets of numbers that can be united.
class Unions {
 public:
  explicit Unions(std::size_t count);

  void unite(std::size_t a, std::size_t b);
  /// The least number of its set.
  std::size_t find(std::size_t member);

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace weir::runtime
