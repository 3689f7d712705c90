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
  enum class Role : std::uint8_t {
    external,
    /// Carries a query's rows to the partition of a new key, and watermarks with them. It is read, and it
    /// exists only where the Placement uses it.
    repartition,
    /// Backs the state of one operator. It is not read as an input is, and only Kafka has one.
    changelog,
  };

  std::string name;
  Role role = Role::external;
  /// Tasks read it.
  bool is_read = false;
  /// A query writes to it. If it is also read, the script feeds itself through this topic.
  bool is_sink = false;
  /// Dead letters may be written to it.
  bool takes_dead_letters = false;
  /// For a written topic: the topics whose records may reach it without passing another external topic.
  /// They all come earlier in the list. Some may be repartition topics that the Placement does not use.
  std::vector<TopicId> upstream;

  /// It holds a table. In a merge by time it wins ties, and as a missing sink it is created compacted.
  bool is_table = false;
  /// Its keys end in a window.
  bool is_windowed = false;
  /// It is read to its end before the inputs that it is merged with.
  bool loads_first = false;
  /// Besides going to its task, each record of each partition goes to every process's GlobalTables.
  bool is_global = false;
  /// The query whose windows or joins go by its records' own timestamps, if there is one.
  std::optional<std::string> timed_by;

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
  [[nodiscard]] bool is_internal() const { return role != Role::external; }
  [[nodiscard]] bool is_written() const { return is_sink || takes_dead_letters || is_internal(); }
  /// Its records come from outside the script.
  [[nodiscard]] bool is_input() const { return is_read && !is_written() && !is_literal(); }
};

/// Something that is counted: the sorting of a topic's records by event type, the reading of a
/// stream, or what a query does with one topic.
struct Step {
  enum class Kind : std::uint8_t {
    dispatch,
    source,
    query,
    console,
    /// A query takes rows from a repartition topic.
    repartitioned,
    /// A query gives rows because time has passed. They are its `in`.
    timed,
  };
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

/// A query that has state.
struct StatefulQuery {
  std::string name;
  /// Lines of text, one for each of its operators that has state. What was stored under one signature
  /// cannot serve another.
  std::string signature;
  /// Its changelogs, and the repartition topics that it may use.
  std::vector<TopicId> internal_topics;
  /// The external topics that it reads.
  std::vector<TopicId> sources;
};

/// All that a transport needs to know of a script. It does not depend on how many partitions there are.
struct Topology {
  /// Upstream first, and otherwise in the order of declaration.
  std::vector<Topic> topics;
  /// Topic by topic: its PRINTs, its dispatch, then each stream followed by the queries that read it.
  /// Last come the repartitioned and timed steps.
  std::vector<Step> steps;
  std::vector<StatefulQuery> stateful_queries;
  /// A query has an IDLE_TIMEOUT, so its task wants Task::tick() while no record comes.
  bool follows_wall_clock = false;
  /// What the script's `SET 'auto.offset.reset'` says, if it has one.
  std::optional<std::string> offset_reset;

  [[nodiscard]] std::optional<TopicId> find_topic(std::string_view name) const;
};

}  // namespace weir::runtime
