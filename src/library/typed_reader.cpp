#include "library/typed_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace weir::library {
namespace {

std::vector<const plan::Stream*> writers_of(const plan::Plan& plan, const std::string& topic) {
  std::vector<const plan::Stream*> own;
  std::vector<const plan::Stream*> routers;
  const auto note = [&](const plan::Stream& stream) {
    if (stream.topics.front().name == topic) own.push_back(&stream);
    if (stream.writing.topic_column) routers.push_back(&stream);
  };
  for (const plan::Query& query : plan.queries) {
    for (const plan::ToStream& sink : query.sinks()) note(plan.streams[sink.stream]);
  }
  for (const plan::Literals& literals : plan.literals) note(plan.streams[literals.stream]);
  return own.empty() ? routers : own;
}

}  // namespace

TypedReader::TypedReader(const plan::Plan& plan, const std::string& topic, const detail::Schema& key,
                         const detail::Schema& value)
    : key_{.schema = &key}, value_{.schema = &value} {
  const std::vector<const plan::Stream*> streams = writers_of(plan, topic);
  for (const plan::Stream* const& stream : streams) {
    try {
      key_.open(stream->writing.key, plan.schemas.get());
      value_.open(stream->writing.value, plan.schemas.get());
      window_ = stream->window;
      return;
    } catch (const UsageError&) {
      if (&stream == &streams.back()) throw;
    }
  }
  // It has only dead letters.
  key_.open({.is_key = true}, nullptr);
  value_.open({}, nullptr);
}

TypedReader::Read TypedReader::read(const v1::Message& message) {
  arena_.reset();
  Read read;
  Bytes key = message.key;
  if (const std::optional<Window> window = key && window_ ? window_->take_from(*key) : std::nullopt)
    read.window = {v1::Timestamp(v1::Duration(window->start)), v1::Timestamp(v1::Duration(window->end))};
  read.key = key_.read(key, arena_);
  read.value = value_.read(message.value, arena_);
  return read;
}

void TypedReader::Part::open(const formats::Layout& layout, formats::SchemaStore* schemas) {
  if (schema->kind == detail::Schema::Kind::none) return;
  typed.emplace(*schema, layout, Conversion::Way::from_topic);
  decoder = make_decoder(typed->layout(), {}, schemas);
}

Value TypedReader::Part::read(Bytes bytes, Arena& arena) {
  if (!typed) return {};
  const std::string_view whole = typed->layout().is_key ? "the key" : "the value";
  Value value;
  if (bytes) {
    const std::span<Value> columns = arena.array<Value>(typed->layout().columns.size());
    payload.reset(*bytes);
    if (const Verdict fault = decoder->decode(payload, columns, arena))
      throw UsageError(fmt::format("in {}, {}", whole, fault->message));
    value = typed->from_columns(columns, arena);
  }
  if (const std::optional<std::string> path = find_unexpected_null(value, *schema)) {
    throw UsageError(fmt::format("{}{}{} is null", *path, path->empty() ? "" : " of ", whole),
                     "read it as a std::optional");
  }
  return value;
}

}  // namespace weir::library
