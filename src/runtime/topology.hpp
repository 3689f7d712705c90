#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir::runtime {

/// An index into Topology::topics.
using TopicId = std::uint32_t;
/// An index into Topology::steps.
using StepId = std::uint32_t;

/// What a row of a topic looks like in a row file.
enum class RowSyntax : std::uint8_t {
  json,  ///< One JSON value.
  text,  ///< One line, whatever it holds.
};

struct Topic {
  std::string name;
  /// A stage reads it. Each partition of such a topic has one task.
  bool is_read = false;
  /// A query writes to it. If it is also read, the script feeds itself through this topic.
  bool is_sink = false;
  /// Dead letters may be written to it.
  bool takes_dead_letters = false;
  /// For a written topic: the topics whose stages write to it. They all come earlier in the list.
  std::vector<TopicId> upstream;

  // From the script. A missing topic is created with these, or else like its first upstream topic.
  std::optional<int> partitions;
  std::optional<int> replicas;

  RowSyntax row_syntax = RowSyntax::json;

  [[nodiscard]] bool is_written() const { return is_sink || takes_dead_letters; }
  /// Its records come from outside the script.
  [[nodiscard]] bool is_input() const { return is_read && !is_written(); }
};

/// Something that is counted: the reading of a stream, or a query.
struct Step {
  enum class Kind : std::uint8_t { source, query, console };
  Kind kind = Kind::source;
  std::string name;
  TopicId input = 0;
  std::optional<TopicId> sink;
  /// For a console step: it shows every `interval`th row, up to `limit` of them.
  std::uint64_t interval = 1;
  std::optional<std::uint64_t> limit;
};

/// All that a transport needs to know of a script.
struct Topology {
  /// Upstream first, and otherwise in the order of declaration.
  std::vector<Topic> topics;
  /// Stage by stage: its PRINTs, then each stream followed by the queries that read it.
  std::vector<Step> steps;

  [[nodiscard]] std::optional<TopicId> find_topic(std::string_view name) const;
};

}  // namespace weir::runtime
