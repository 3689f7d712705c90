#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/script.hpp"
#include "expr/labelled.hpp"
#include "formats/serde/serde.hpp"
#include "jsonschema/schema.hpp"

/// A bound script: every name is resolved, every type is known and every expression is compiled.
namespace weir::plan {

struct TopicSettings {
  std::string name;
  Span span;  ///< Where the script names it.
  std::optional<int> partitions;
  std::optional<int> replicas;
};

struct DeadLetters {
  enum class Form : std::uint8_t { json, original };
  TopicSettings topic;
  Form form = Form::json;
};

/// Columns that every stream has, after its key and value columns, in this order.
enum class Pseudo : std::uint8_t { rowtime, rowpartition, rowoffset, rowvalue };
inline constexpr std::array<std::string_view, 4> pseudo_names = {"ROWTIME", "ROWPARTITION", "ROWOFFSET",
                                                                 "ROWVALUE"};

struct Check {
  std::string name;  ///< Empty if the constraint has none.
  expr::Labelled condition;
  std::vector<std::size_t> columns;  ///< Those that it reads, to show their values when it fails.
};

/// A topic seen as rows: declared, or the result of a query.
struct Stream {
  std::string name;
  Span span;
  TopicSettings topic;
  formats::Layout key;
  formats::Layout value;

  std::optional<jsonschema::Schema> schema;
  std::string schema_name;
  /// The value columns come from the schema. The schema alone then decides what is valid, so a
  /// column that nothing reads is not decoded.
  bool inferred = false;
  /// Key columns that the schema does not name. A row has them as fields, but its value does not.
  std::vector<std::string> keys_outside_schema;
  std::vector<std::size_t> not_null;
  std::vector<Check> checks;
  DeadLetters dead_letters;

  /// For each key and value column of a source, its name as the script or schema spells it. That is
  /// the best guess at how the data does, so dead letters use it.
  std::vector<std::string> spellings;
  /// For each key and value column, whether a query or a rule reads it.
  std::vector<bool> used;

  /// Key and value columns. The pseudo-columns follow them in a row.
  [[nodiscard]] std::size_t column_count() const { return key.columns.size() + value.columns.size(); }
  [[nodiscard]] std::size_t position_of(Pseudo pseudo) const {
    return column_count() + static_cast<std::size_t>(pseudo);
  }
  /// A key column, value column or pseudo-column.
  [[nodiscard]] const Field& column(std::size_t position) const;
  [[nodiscard]] bool has_rules() const { return schema || !not_null.empty() || !checks.empty(); }
};

struct Filter {
  expr::Labelled condition;
};

struct Project {
  std::vector<expr::Labelled> columns;
  /// How many columns a record with a null value keeps. Absent if such a record is an ordinary row.
  std::optional<std::size_t> key_count;
};

using Operation = std::variant<Filter, Project>;

/// Rows, key columns first, go to a stream's topic.
struct ToStream {
  std::size_t stream = 0;
  /// ROWVALUE was selected alone from a stream with no key column: the record's key stays as it is.
  bool keeps_key_bytes = false;
};

/// Which rows the console shows.
struct Sampling {
  std::uint64_t interval = 1;
  std::optional<std::uint64_t> limit;
};

struct ToConsole {
  formats::Layout layout;
  Sampling sampling;
};

struct Query {
  std::string name;
  std::size_t source = 0;  ///< Into Plan::streams.
  std::vector<Operation> operations;
  std::variant<ToStream, ToConsole> target;
  DeadLetters dead_letters;
  /// ON_ERROR='DEAD_LETTER'.
  bool rejects_failures = false;
};

struct Print {
  TopicSettings topic;
  Sampling sampling;
};

/// Everything that reads one topic. The numbers are positions in the plan's lists.
struct Stage {
  struct Reader {
    std::size_t stream = 0;
    std::vector<std::size_t> queries;
  };
  std::string topic;
  std::vector<std::size_t> prints;
  std::vector<Reader> readers;
};

struct Plan {
  std::vector<Stream> streams;
  std::vector<Query> queries;
  std::vector<Print> prints;
  /// A stage comes after those that write to its topic.
  std::vector<Stage> stages;
  std::vector<Warning> warnings;
  std::vector<std::filesystem::path> files;

  /// The topics that a stage may write to, sinks and dead letters alike, with repeats.
  [[nodiscard]] std::vector<const TopicSettings*> topics_written_by(const Stage& stage) const;
};

}  // namespace weir::plan
