#include "console/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/serde/serde.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"
#include "plan/plan.hpp"
#include "runtime/row_json.hpp"
#include "runtime/row_layout.hpp"

namespace weir::console {
namespace {

using formats::Layout;
using formats::registry::Entry;
using runtime::Excerpts;

/// A sink writes with one schema, so whatever id its records bear stands for that.
class OneSchema final : public formats::registry::Registry {
 public:
  explicit OneSchema(const Layout& layout) : layout_(layout) {}

  std::optional<Entry> by_id(std::int32_t id) override {
    return Entry{.id = id, .schema = std::make_shared<formats::SchemaText>(schema_of(layout_)->text())};
  }
  std::optional<Entry> by_guid(std::string_view /*guid*/) override { return by_id(0); }
  std::optional<Entry> latest(const std::string& /*subject*/) override { return by_id(0); }
  std::optional<Entry> by_version(const std::string& /*subject*/, std::int32_t /*version*/) override {
    return by_id(0);
  }
  std::int32_t id_for(const std::string& /*subject*/, const formats::SchemaText& /*schema*/) override {
    return 0;
  }

 private:
  const Layout& layout_;
};

std::optional<Cells> members_of(std::string_view text) {
  json::Parser parser;
  const std::optional<json::Value> object = parser.parse(text);
  if (!object || !object->is(json::Kind::object)) return std::nullopt;
  Cells cells;
  cells.reserve(object->size());
  for (const json::Member member : object->members()) {
    Cell& cell = cells.emplace_back(std::string(member.name));
    if (member.value.is(json::Kind::string)) {
      cell.text = member.value.text();
    } else {
      json::append_value(cell.text, member.value);
    }
  }
  return cells;
}

std::optional<Cells> decode(const Layout& layout, std::string_view bytes) {
  if (layout.columns.empty() || find_unsupported(layout, formats::Direction::read)) return std::nullopt;
  formats::SchemaStore store(std::make_shared<OneSchema>(layout));
  const std::unique_ptr<formats::Decoder> decoder = make_decoder(layout, {}, &store);
  formats::Payload payload;
  payload.reset(bytes);
  std::vector<Value> values(layout.columns.size());
  Arena arena;
  if (decoder->decode(payload, values, arena)) return std::nullopt;
  operators::Shape shape{.columns = layout.columns};
  for (Field& column : shape.columns) {
    if (!column.spelling.empty()) column.name = column.spelling;
  }
  return members_of(runtime::row_json({.columns = values}, shape));
}

void append(Cells& cells, Cells more) { std::ranges::move(more, std::back_inserter(cells)); }

Cells read(const Layout& layout, const Excerpts::Text& text, const std::string& name) {
  const bool is_plain = layout.is_raw() || (layout.format == formats::Format::json && layout.wrapped);
  std::optional<Cells> cells = is_plain || text.is_cut() ? std::nullopt : decode(layout, text.start);
  return cells ? *std::move(cells)
               : cells_of(text, layout.columns.size() == 1 ? layout.columns.front().name : name);
}

Cells read_key(const plan::Stream& stream, Excerpts::Text key) {
  std::string_view bytes = key.start;
  const std::optional<Window> window =
      stream.window && !key.is_cut() ? stream.window->take_from(bytes) : std::nullopt;
  if (window) key.assign(std::string(bytes));
  const Layout& layout = stream.writing.key;
  Cells cells =
      layout.is_raw() || layout.columns.empty()
          ? Cells{{.name = layout.columns.empty() ? "key" : layout.columns.front().name, .text = key.start}}
          : read(layout, key, "key");
  if (!window) return cells;
  cells.push_back({.name = "WINDOWSTART", .text = std::to_string(window->start)});
  cells.push_back({.name = "WINDOWEND", .text = std::to_string(window->end)});
  return cells;
}

/// The file's name decides how its rows are written, so each way is tried.
Cells read_row(const plan::Stream& stream, const Excerpts::Text& row) {
  if (row.is_cut()) return cells_of(row, "row");
  if (std::optional<Cells> cells = members_of(row.start)) return *std::move(cells);
  const bool is_text = std::ranges::none_of(row.start, [](char c) { return c >= 0 && c < '\t'; });
  const auto layout = runtime::written_rows(stream, runtime::RowSyntax::avro);
  std::optional<Cells> cells = layout && !is_text ? decode(*layout, row.start) : std::nullopt;
  return cells ? *std::move(cells) : cells_of(row, "row");
}

/// Several streams may share a topic, so the step's own query is asked first.
const plan::Stream* stream_written(const runtime::Pipeline& pipeline, runtime::StepId step,
                                   runtime::TopicId topic) {
  const plan::Plan& plan = pipeline.plan();
  const auto is_on_topic = [&](const plan::Stream& stream) {
    return !stream.topics.empty() && stream.topics.front().name == pipeline.topology().topics[topic].name;
  };
  const auto query =
      std::ranges::find(plan.queries, pipeline.topology().steps[step].name, &plan::Query::name);
  for (const plan::ToStream& sink :
       query != plan.queries.end() ? query->sinks() : std::vector<plan::ToStream>()) {
    if (is_on_topic(plan.streams[sink.stream])) return &plan.streams[sink.stream];
  }
  for (const plan::Literals& literals : plan.literals) {
    if (is_on_topic(plan.streams[literals.stream])) return &plan.streams[literals.stream];
  }
  return nullptr;
}

}  // namespace

Cells cells_of(const Excerpts::Text& text, const std::string& name) {
  if (text.is_cut()) {
    return {{.name = name,
             .text = fmt::format("{}... ({} in all)", text.start, describe_bytes(text.size.value_or(0)))}};
  }
  return members_of(text.start).value_or(Cells{{.name = name, .text = text.start}});
}

Cells cells_of(const Excerpts::Result& result, runtime::StepId step, const runtime::Pipeline& pipeline) {
  const plan::Stream* stream = result.topic ? stream_written(pipeline, step, *result.topic) : nullptr;
  if (stream == nullptr) return cells_of(result.value, "row");
  Cells cells;
  if (!result.routed_to.empty()) cells.push_back({.name = "routed to", .text = result.routed_to});
  try {
    if (result.key.size) append(cells, read_key(*stream, result.key));
    if (result.is_row) {
      append(cells, read_row(*stream, result.value));
    } else if (result.value.size) {
      append(cells, read(stream->writing.value, result.value, "value"));
    } else {
      cells.push_back({.name = std::string(runtime::deleted_field), .text = "true"});
    }
  } catch (const Error&) {  // a schema can be fit for writing and not for reading
    append(cells, cells_of(result.value, "value"));
  }
  return cells;
}

}  // namespace weir::console
