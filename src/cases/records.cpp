#include "cases/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/base64.hpp"
#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/common/window_key.hpp"

namespace weir::cases {
namespace {

using Kind = Datum::Kind;

std::optional<std::string> text_in_any_case(const Datum& header, std::string_view member) {
  return header.find_text(member).or_else([&] { return header.find_text(to_lower(member)); });
}

bool is_on(const plan::Stream& stream, std::string_view topic) {
  return std::ranges::contains(stream.topics, topic, &plan::TopicSettings::name);
}

/// How the producers of a stream's topic lay out a key or a value. Without a stream, that is as text.
formats::Layout input_layout(const plan::Stream* stream, bool is_key) {
  if (stream == nullptr) return {.format = formats::Format::kafka, .is_key = is_key};
  formats::Layout layout = is_key ? stream->key : stream->value;
  // Columns that were inferred from a registry are read by name, but written with the registry's schema.
  const formats::Layout& written = is_key ? stream->writing.key : stream->writing.value;
  if (!layout.schema) {
    layout.schema = written.schema;
    layout.schema_id = written.schema_id;
  }
  // A stream that picks its records by the name of their schema must find that name.
  const std::optional<plan::EventTypes>& types = stream->event_types;
  if (!is_key && types && types->by == plan::EventTypes::By::schema &&
      !std::ranges::contains(types->names, layout.full_name)) {
    layout.full_name = types->names.front();
  }
  return layout;
}

memory::Message input_of(const Datum& record, const runtime::Pipeline& pipeline, CaseRegistry& schemas) {
  memory::Message message;
  message.topic = record.required_text("topic");
  const std::vector<std::string> topics = topics_of(pipeline);
  if (!std::ranges::contains(topics, message.topic)) {
    throw UsageError("the script has no topic " + quote(message.topic), suggest(message.topic, topics));
  }
  message.partition = record.find_id("partition").value_or(0);
  message.timestamp = record.find_integer("timestamp").value_or(0);
  message.headers = headers_in(record);

  const plan::Stream* stream = stream_for(record, pipeline.plan(), message.topic);
  message.key = serialize(record, input_layout(stream, true), schemas);
  message.value = serialize(record, input_layout(stream, false), schemas);

  if (const std::optional<KeyWindow> window = window_in(record); window && message.key) {
    formats::Windowing windowing;
    if (!window->is_session) windowing.size_millis = 0;  // a key does not hold the size
    Buffer suffix;
    windowing.append(suffix, window->bounds);
    *message.key += suffix.view();
  }
  return message;
}

}  // namespace

Headers headers_in(const Datum& record) {
  Headers headers;
  for (const Datum& header : record.list("headers", Kind::object)) {
    const std::optional<std::string> name = text_in_any_case(header, "KEY");
    if (!name) throw UsageError("\"KEY\" is missing from the header " + header.shown());
    OwnedBytes value = text_in_any_case(header, "TEXT");
    if (const std::optional<std::string> encoded = text_in_any_case(header, "VALUE")) {
      value = base64::decode(*encoded);
      if (!value) {
        throw UsageError("a header's \"VALUE\" is not Base64: " + quote(*encoded),
                         "give plain text as \"TEXT\"");
      }
    }
    headers.emplace_back(*name, std::move(value));
  }
  return headers;
}

std::optional<KeyWindow> window_in(const Datum& record) {
  const Datum* window = record.find("window", Kind::object);
  if (window == nullptr) return std::nullopt;
  const std::optional<std::int64_t> start = window->find_integer("start");
  const std::optional<std::int64_t> end = window->find_integer("end");
  const std::string type = to_lower(window->find_text("type").value_or(""));
  if (!start || !end || (type != "time" && type != "session")) {
    throw UsageError(R"(a window needs "start", "end" and a "type" of "time" or "session": )" +
                     window->shown());
  }
  return KeyWindow{.bounds = {.start = *start, .end = *end}, .is_session = type == "session"};
}

const plan::Stream* find_stream(const plan::Plan& plan, const std::string& name) {
  for (const std::string& spelling : {name, to_upper(name)}) {
    for (const plan::Stream& stream : plan.streams) {
      if (!stream.is_dropped && stream.name == spelling) return &stream;
    }
  }
  return nullptr;
}

const plan::Stream* stream_for(const Datum& record, const plan::Plan& plan, std::string_view topic) {
  if (const std::optional<std::string> name = record.find_text("stream")) {
    const plan::Stream* stream = find_stream(plan, *name);
    if (stream != nullptr && is_on(*stream, topic)) return stream;
    throw UsageError(fmt::format("the script has no stream {} on the topic {}", quote(*name), quote(topic)));
  }
  for (const bool is_dropped : {false, true}) {
    for (const plan::Stream& stream : plan.streams) {
      if (stream.is_dropped == is_dropped && is_on(stream, topic)) return &stream;
    }
  }
  return nullptr;
}

std::vector<std::string> topics_of(const runtime::Pipeline& pipeline) {
  std::vector<std::string> names;
  for (const runtime::Topic& topic : pipeline.topology().topics) {
    if (!topic.is_literal() && !topic.is_internal()) names.push_back(topic.name);
  }
  for (const plan::Stream& stream : pipeline.plan().streams) {
    for (const plan::TopicSettings& topic : stream.topics) names.push_back(topic.name);
  }
  return names;
}

std::vector<memory::Message> inputs_of(const Datum& body, const runtime::Pipeline& pipeline,
                                       CaseRegistry& schemas) {
  std::vector<memory::Message> messages;
  for (const Datum& record : body.list("inputs", Kind::object)) {
    try {
      messages.push_back(input_of(record, pipeline, schemas));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("input {}: {}", messages.size() + 1, error.what()), error.hint());
    }
  }
  return messages;
}

}  // namespace weir::cases
