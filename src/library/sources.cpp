// Streams and tables that are read from topics.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "base/text.hpp"
#include "library/cells.hpp"
#include "library/declarations.hpp"
#include "library/lengths.hpp"
#include "library/operations.hpp"

namespace weir::library {
namespace {

using Kind = detail::Schema::Kind;

std::string length_text(v1::Duration length, std::string_view what) {
  return fmt::format("{} MILLISECONDS", millis_of(length, what));
}

struct Source {
  std::vector<std::string> topics;
  v1::SourceOptions options;
  detail::Schema key;
  detail::Schema value;
  bool is_table = false;

  Rows operator()(const std::vector<Rows>& /*inputs*/, plan::Catalog& catalog) const {
    if (topics.empty()) throw UsageError("a stream has no topic");
    if (value.kind == Kind::variant) return read_variant(catalog);
    return read(value, fmt::to_string(fmt::join(options.event_types, ",")), catalog);
  }

  /// Each alternative is a stream of its own, which claims the records of its event type.
  Rows read_variant(plan::Catalog& catalog) const {
    const std::size_t count = value.members.size();
    if (is_table)
      throw UsageError("a table cannot be read as a std::variant", "read a stream, and reduce it");
    if (options.event_types.size() != count) {
      throw UsageError(
          fmt::format("the std::variant has {}, and event_types has {}", count_of(count, "alternative"),
                      count_of(options.event_types.size(), "name")),
          R"(name one for each, as in {.event_types = {"com.acme.Order", "com.acme.Refund"}})");
    }
    Rows all{.input = plan::Input{.shape = shape_of(key, value)}, .keeps_key_bytes = key.kind == Kind::none};
    for (std::size_t index = 0; index < count; ++index) {
      Rows rows = read(value.members[index], options.event_types[index], catalog);
      const auto wrap = [index, packing = rows.packing(), members = std::vector<Value>(count)](
                            Row row, operators::Context& context, operators::Operator& next) mutable {
        members[index] = value_in(row, packing);
        const std::array columns{key_in(row, packing), row.null_value ? Value() : Value::of_items(members)};
        row.columns = std::span(columns).last(packing.key_count + 1);
        return next.push(row, context);
      };
      append_action(fmt::format("hold as alternative {}", index + 1), wrap, rows);
      all.input.shape.window = rows.input.shape.window;
      all.is_placed_by_window = rows.is_placed_by_window;
      all.input.branches.push_back(std::move(rows.input.branches.front()));
    }
    return all;
  }

  Rows read(const detail::Schema& held, const std::string& event_type, plan::Catalog& catalog) const {
    Declaration declaration = declare(key, held, {options.key, options.value, options.key_field});
    v1::Properties& properties = declaration.properties;
    properties["KAFKA_TOPIC"] = fmt::to_string(fmt::join(topics, ","));
    if (!event_type.empty()) properties["EVENT_TYPE"] = event_type;
    if (!options.dead_letters.empty()) properties["DEAD_LETTER_TOPIC"] = options.dead_letters;
    if (!options.time_field.empty()) properties["TIMESTAMP"] = quoted_name(options.time_field);
    if (options.allowed_lateness != v1::Duration())
      properties["ALLOWED_LATENESS"] = length_text(options.allowed_lateness, "allowed_lateness");
    if (options.idle_timeout) properties["IDLE_TIMEOUT"] = length_text(*options.idle_timeout, "idle_timeout");

    const std::string name =
        free_name("from-" + topics.front() + (event_type.empty() ? "" : '-' + event_type), catalog);
    const std::size_t position =
        create_stream(name,
                      fmt::format("CREATE {} {} ({}) {};", is_table ? "TABLE" : "STREAM", quoted_name(name),
                                  column_list(declaration, held), declaration.with_clause(options.with)),
                      catalog);
    plan::Stream& stream = catalog.plan().streams[position];
    stream.used.assign(stream.used.size(), true);
    const plan::Relation relation = plan::Relation::of(stream, position);
    return {.input = plan::Input{.shape = relation.shape(), .branches = relation.branches},
            .is_flat = held.kind == Kind::structure,
            .keeps_key_bytes = declaration.key_count == 0,
            .keeps_value_bytes = stream.value.is_raw(),
            .is_placed_by_window = stream.window.has_value()};
  }

  /// A struct's members are required unless they, or the struct, are optional.
  [[nodiscard]] std::string column_list(const Declaration& declaration, const detail::Schema& held) const {
    std::vector<std::string> columns;
    columns.reserve(declaration.columns.size());
    for (const Field& column : declaration.columns) {
      std::string_view rule;
      if (columns.size() < declaration.key_count) {
        rule = is_table ? " PRIMARY KEY" : " KEY";
      } else if (held.kind == Kind::structure && !held.is_optional &&
                 !held.members[columns.size() - declaration.key_count].is_optional) {
        rule = " NOT NULL";
      }
      columns.push_back(fmt::format("{} {}{}", quoted_name(column.name), type_text(column.type), rule));
    }
    return fmt::to_string(fmt::join(columns, ", "));
  }
};

}  // namespace
}  // namespace weir::library

namespace weir::v1::detail {

Flow add_source(const std::shared_ptr<Graph>& graph, std::vector<std::string> topics, SourceOptions options,
                Schema key, Schema value, bool is_table) {
  library::Step step{.label = fmt::format("the {} of {}", plan::kind_name(is_table), fmt::join(topics, ", ")),
                     .key = key,
                     .value = value};
  step.bind =
      library::Source{std::move(topics), std::move(options), std::move(key), std::move(value), is_table};
  graph->steps.push_back(std::move(step));
  return {.graph = graph, .step = graph->steps.size() - 1};
}

}  // namespace weir::v1::detail
