#pragma once

#include <cstdint>
#include <expected>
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
  csv,   ///< Its key and value columns, in order.
  avro,  ///< One value of Topic::Rows::avro_schema.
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
  std::optional<std::int64_t> retention_millis;

  /// What a row file of this topic needs to know.
  struct Rows {
    /// What suits its format. A file's name or content may ask for another.
    RowSyntax syntax = RowSyntax::json;
    char delimiter = ',';
    /// As a header would name them: a sink's own columns, else those of all the streams that read it.
    std::vector<std::string> columns;
    /// For a sink. Each is an error if its rows cannot be written in that syntax, and says why.
    std::expected<void, std::string> as_csv;
    std::expected<std::string, std::string> avro_schema;
  };
  Rows rows;

  /// A sink whose TOPIC_COLUMN sends records to other topics.
  bool is_router = false;
  /// Not a real topic: it stands for the script's INSERT ... VALUES. A transport feeds its task, before
  /// any other input, an empty record for each row, whose offset is the row's position here. Each text
  /// tells its row from all others, whatever is edited around it.
  std::vector<std::string> literal_rows;

  [[nodiscard]] bool is_literal() const { return !literal_rows.empty(); }
  [[nodiscard]] bool is_written() const { return is_sink || takes_dead_letters; }
  /// Its records come from outside the script.
  [[nodiscard]] bool is_input() const { return is_read && !is_written() && !is_literal(); }
};

/// Something that is counted: the sorting of a topic's records by event type, the reading of a
/// stream, or a query.
struct Step {
  enum class Kind : std::uint8_t { dispatch, source, query, console };
  Kind kind = Kind::source;
  std::string name;
  TopicId input = 0;
  /// For a console step: it shows every `interval`th row, up to `limit` of them.
  std::uint64_t interval = 1;
  std::optional<std::uint64_t> limit;
  /// A statement that reads several streams or topics has a step for each. They share their limit
  /// and their table, under the first of them.
  StepId first_of_statement = 0;
};

/// All that a transport needs to know of a script.
struct Topology {
  /// Upstream first, and otherwise in the order of declaration.
  std::vector<Topic> topics;
  /// Stage by stage: its PRINTs, its dispatch, then each stream followed by the queries that read it.
  std::vector<Step> steps;
  /// What the script's `SET 'auto.offset.reset'` says, if it has one.
  std::optional<std::string> offset_reset;

  [[nodiscard]] std::optional<TopicId> find_topic(std::string_view name) const;
};

}  // namespace weir::runtime
