#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/script.hpp"
#include "expr/labelled.hpp"
#include "formats/common/window_key.hpp"
#include "formats/serde/serde.hpp"
#include "jsonschema/schema.hpp"
#include "plan/node.hpp"

/// A bound script: every name is resolved, every type is known and every expression is compiled.
namespace weir::plan {

struct TopicSettings {
  std::string name;
  Span span;  ///< Where the script names it.
  std::optional<int> partitions;
  std::optional<int> replicas;
  std::optional<std::int64_t> retention_millis;
};

struct DeadLetters {
  enum class Form : std::uint8_t { json, original };
  TopicSettings topic;
  Form form = Form::json;
};

struct Check {
  std::string name;  ///< Empty if the constraint has none.
  expr::Labelled condition;
  /// What it reads, to show the values when it fails.
  struct Input {
    expr::Labelled read;
    std::optional<std::size_t> position;  ///< Of a key or value column.
  };
  std::vector<Input> inputs;
};

/// A column that is read from the record's headers: one of them, or without a name all.
struct HeaderColumn {
  Field field;
  std::optional<std::string> name;
};

/// Which of a topic's records belong to a stream.
struct EventTypes {
  enum class By : std::uint8_t { schema, field, header };

  std::vector<std::string> names;
  By by = By::schema;
  /// The header's name, or the field's, as the script gives it.
  std::string locator;
  /// By field: the names that lead to it, from the value down.
  std::vector<std::string> path;
  bool ignores_unknown = false;
};

/// How queries write to a stream. Their rows have its key columns, its value columns, and then
/// the topic column and the headers column if there are such.
struct Writing {
  /// The stream's own layouts, with the names and the schemas to write.
  formats::Layout key;
  formats::Layout value;
  std::optional<Field> topic_column;
  std::optional<Field> headers_column;
  bool lineage = false;
};

/// How event time passes for the queries that read a stream, in milliseconds.
struct TimeRules {
  std::int64_t allowed_lateness = 0;
  std::optional<std::int64_t> idle_timeout;
  std::optional<std::int64_t> max_future_skew;
};

struct TableRules {
  /// LOAD_FIRST, which GLOBAL implies.
  bool loads_first = false;
  bool is_global = false;
  std::optional<std::int64_t> ttl_millis;
};

/// A topic seen as rows, of a stream or a table: declared, or the result of a query.
struct Stream {
  std::string name;
  Span span;
  /// Set for a table.
  std::optional<TableRules> table;
  TimeRules time;
  /// One, unless it is only read.
  std::vector<TopicSettings> topics;
  formats::Layout key;
  formats::Layout value;
  std::vector<HeaderColumn> headers;
  std::optional<formats::Windowing> window;
  /// Its windows overlap. Their keys do not show it.
  bool is_hopping = false;
  /// Epoch milliseconds, from the key and value columns. Null if it is the record's timestamp.
  std::shared_ptr<const expr::Labelled> event_time;
  std::optional<EventTypes> event_types;
  Writing writing;

  bool is_result = false;
  /// CREATE SOURCE STREAM.
  bool is_read_only = false;
  /// A later statement dropped or replaced it, so its name no longer stands for it.
  bool is_dropped = false;
  /// What replaced it. Branches that name this stream read that one.
  std::optional<std::size_t> replaced_by;

  /// What JSON values are validated against.
  std::optional<jsonschema::Schema> schema;
  std::string schema_name;
  /// Gives it as a schema to write with. Only a stream that is inserted into needs that.
  std::function<formats::SchemaPtr()> load_schema_for_writing;
  /// The value columns come from that schema. The schema alone then decides what is valid, so a
  /// column that nothing reads is not decoded.
  bool inferred = false;
  /// The prelude declared it from a sample of its data, so a STRING column may stand for any JSON.
  bool is_sampled = false;
  /// Key columns that the schema does not name. A row has them as fields, but its value does not.
  std::vector<std::string> keys_outside_schema;
  std::vector<std::size_t> not_null;
  std::vector<Check> checks;
  DeadLetters dead_letters;

  /// For each key and value column, whether a query or a rule reads it.
  std::vector<bool> used;

  /// Key and value columns: those that a row holds.
  [[nodiscard]] std::size_t column_count() const { return key.columns.size() + value.columns.size(); }
  [[nodiscard]] const Field& column(std::size_t position) const;
  [[nodiscard]] bool has_rules() const { return schema || !not_null.empty() || !checks.empty(); }
};

/// Rows go to a stream's topic, as Stream::writing says.
struct ToStream {
  std::size_t stream = 0;
  /// ROWVALUE was selected alone from a stream with no key column: the record's key stays as it is.
  bool keeps_key_bytes = false;
  /// The value is the record's own, untouched.
  bool keeps_value_bytes = false;
  /// The query is the one that defines the stream, so it stamps records with the stream's event time.
  bool defines_it = false;
  bool lineage = false;
};

/// Rows go no further. An operation before has dealt with them.
struct Nowhere {};

struct Side {
  Chain operations;
  std::variant<ToStream, Nowhere> target;
};

/// Which rows the console shows.
struct Sampling {
  std::uint64_t interval = 1;
  std::optional<std::uint64_t> limit;
};

struct ToConsole {
  formats::Layout layout;
  /// For a table: the columns that a deletion shows, which are the selected parts of its key.
  std::optional<std::vector<std::size_t>> deletion_columns;
  Sampling sampling;
  Span statement;
};

/// What a statement's WITH clause says of its dead letters. The rest is as for their own stream.
struct DeadLetterChoices {
  std::optional<TopicSettings> topic;
  std::optional<DeadLetters::Form> form;
};

/// Where rows go in a query, and what is done to them on the way.
struct Path {
  struct Port {
    std::size_t node = 0;  ///< Into Query::nodes.
    std::size_t side = 0;
    auto operator<=>(const Port&) const = default;
  };
  Chain operations;
  /// Absent for the query's target.
  std::optional<Port> to;
  /// The rows' key is not the one that placed them in their partition.
  bool moves_key = false;
};

/// A statement that reads rows and writes others.
struct Query {
  std::string name;
  Span span;
  std::vector<Branch> branches;
  std::variant<ToStream, ToConsole, Nowhere> target;
  /// The targets of its forks.
  std::vector<ToStream> side_sinks;
  DeadLetterChoices dead_letter_choices;
  /// ON_ERROR='DEAD_LETTER'.
  bool rejects_failures = false;
  /// What the statement itself says. Laying out adds what its sources say.
  TimeRules time;

  // The branches, laid out by lay_out_queries().

  /// Each row of a stream takes all of its paths, in order, and fails whole.
  struct Read {
    std::size_t stream = 0;
    std::vector<Path> paths;
    DeadLetters dead_letters;
  };
  struct PlacedNode {
    std::shared_ptr<const Node> node;
    /// Unique in the query: "aggregate", "join", "join-2".
    std::string name;
    Path out;
  };
  std::vector<Read> reads;
  /// Each comes after those that feed it.
  std::vector<PlacedNode> nodes;
  /// For rows that no longer have a record.
  DeadLetters dead_letters;

  /// All that it writes to.
  [[nodiscard]] std::vector<ToStream> sinks() const;
};

/// A GLOBAL table as one join needs it.
struct GlobalCopy {
  /// Its second input has one branch, which reads `stream`.
  std::shared_ptr<const Node> node;
  std::size_t stream = 0;
};

/// The rows of INSERT ... VALUES statements that follow one another into one stream.
struct Literals {
  struct Tuple {
    /// Reads no column.
    Project values;
    std::optional<expr::Labelled> rowtime;
    /// As the script has it, and the same for the same values however they are written.
    std::string text;
    std::string identity;
  };
  std::size_t stream = 0;
  std::vector<Tuple> rows;
};

/// The topic of the intake that writes literal rows. No real topic can have this name.
inline constexpr std::string_view literals_topic = "INSERT VALUES";

struct Print {
  TopicSettings topic;
  Sampling sampling;
};

/// Everything that reads one topic. The numbers are positions in the plan's lists.
struct Intake {
  struct Use {
    std::size_t query = 0;
    std::size_t read = 0;
  };
  struct Reader {
    std::size_t stream = 0;
    std::vector<Use> uses;
  };
  std::string topic;
  std::vector<std::size_t> prints;
  std::vector<Reader> readers;

  [[nodiscard]] bool is_literal() const { return topic == literals_topic; }
};

struct Plan {
  std::vector<Stream> streams;
  std::vector<Query> queries;
  std::vector<Print> prints;
  std::vector<Literals> literals;
  std::vector<GlobalCopy> global_copies;
  /// Each comes after those whose records may reach its topic.
  std::vector<Intake> intakes;
  std::string group;
  std::vector<Warning> warnings;
  std::vector<std::filesystem::path> files;
  /// Null if there is no registry.
  std::shared_ptr<formats::SchemaStore> schemas;
  std::optional<std::string> offset_reset;

  /// The first stream of an intake that has event types, or null. It has the dead letters for records
  /// that no stream claims.
  [[nodiscard]] const Stream* first_typed_stream(const Intake& intake) const;
  /// The topics that an intake's records may reach, sinks and dead letters alike, with repeats.
  [[nodiscard]] std::vector<const TopicSettings*> topics_written_by(const Intake& intake) const;
  /// The stream that stands for this one at the end of the script.
  [[nodiscard]] std::size_t current(std::size_t stream) const;
};

}  // namespace weir::plan
