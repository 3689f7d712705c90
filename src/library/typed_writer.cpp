#include "library/typed_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "library/typed_part.hpp"
#include "plan/writing.hpp"

namespace weir::library {
namespace {

using By = plan::EventTypes::By;
using Kind = detail::Schema::Kind;
using Streams = std::vector<const plan::Stream*>;

Streams readers_of(const plan::Plan& plan, const std::string& topic) {
  Streams streams;
  for (const plan::Intake& intake : plan.intakes) {
    if (intake.topic != topic) continue;
    for (const plan::Intake::Reader& reader : intake.readers) streams.push_back(&plan.streams[reader.stream]);
  }
  std::ranges::sort(streams);
  // Only a PRINT reads it.
  static const plan::Stream without_columns{.writing = plan::Writing{.key = formats::Layout{.is_key = true}}};
  if (streams.empty()) streams.push_back(&without_columns);
  return streams;
}

Field field_at(std::span<const std::string> path) {
  return {.name = path.front(),
          .type = path.size() == 1 ? Type(TypeKind::string) : Type::structure({field_at(path.subspan(1))})};
}

/// Puts the text at that path among the fields, unless something is there.
std::span<const Value> with_text_at(std::span<const std::string> path, std::string_view text,
                                    std::span<const Field> fields, std::span<const Value> values,
                                    Arena& arena) {
  const std::span<Value> all = arena.array<Value>(fields.size());
  std::ranges::copy(values, all.begin());
  const std::optional<std::size_t> position = find_field(fields, path.front());
  if (!position) return all;
  const Type& type = fields[*position].type;
  Value& value = all[*position];
  if (path.size() > 1 && type.is(TypeKind::structure)) {
    value =
        Value::of_items(with_text_at(path.subspan(1), text, type.fields(),
                                     value.is_null() ? std::span<const Value>() : value.as_items(), arena));
  } else if (value.is_null() && type.is(TypeKind::string)) {
    value = Value::of_text(text);
  }
  return all;
}

/// The layout that a producer of the stream's values would have.
formats::Layout producer_layout(formats::Layout layout, const plan::Stream& stream) {
  if (!layout.schema) {
    for (Field& column : layout.columns) column = plan::spelled_as_declared(column);
  }
  if (!stream.event_types) return layout;
  const plan::EventTypes& types = *stream.event_types;
  if (types.by == By::field && layout.wrapped && !find_field(layout.columns, types.path.front()))
    layout.columns.push_back(field_at(types.path));
  if (types.by != By::schema) return layout;
  if (layout.full_name.empty()) layout.full_name = types.names.front();
  if (layout.subject_strategy == formats::SubjectStrategy::topic)
    layout.subject_strategy = formats::SubjectStrategy::topic_record;
  return layout;
}

std::optional<std::string> encoded(formats::Encoder& encoder, std::span<const Value> columns) {
  Bytes bytes;
  if (const Verdict fault = encoder.encode(columns, bytes)) throw UsageError(fault->message);
  return std::optional<std::string>(bytes);
}

}  // namespace

class TypedWriter::StreamWriter {
 public:
  StreamWriter(const plan::Stream& stream, const detail::Schema& key, const detail::Schema& value)
      : stream_(&stream) {
    if (key.kind != Kind::none) key_.emplace(key, stream.writing.key, Conversion::Way::to_topic);
    if (value.kind != Kind::none) value_.emplace(value, stream.writing.value, Conversion::Way::to_topic);
  }

  /// Throws UsageError if none fits, or two of different event types fit as well.
  static StreamWriter best_of(const Streams& streams, const detail::Schema& key,
                              const detail::Schema& value) {
    std::vector<StreamWriter> fitting;
    std::string objections;
    for (const plan::Stream* stream : streams) {
      try {
        fitting.emplace_back(*stream, key, value);
      } catch (const UsageError& error) {
        if (streams.size() == 1) throw;
        objections += fmt::format("{}for {}, {}", objections.empty() ? "" : "; ", printable(stream->name),
                                  error.what());
      }
    }
    if (fitting.empty()) throw UsageError(objections);
    StreamWriter& best = *std::ranges::min_element(fitting, {}, &StreamWriter::differences);
    for (const StreamWriter& other : fitting) {
      const bool is_rival = other.differences() == best.differences() && !other.event_type().empty() &&
                            !best.event_type().empty() && other.event_type() != best.event_type();
      if (is_rival && value.kind != Kind::none) {
        throw UsageError(fmt::format("the value fits both of the event types {} and {}",
                                     quote(best.event_type()), quote(other.event_type())),
                         "push a std::variant that has an alternative for each event type, in their order");
      }
    }
    return std::move(best);
  }

  /// For a variant whose alternatives fit streams that follow one another. Otherwise none.
  static std::vector<StreamWriter> in_order(const Streams& streams, const detail::Schema& key,
                                            const detail::Schema& variant) {
    std::vector<StreamWriter> writers;
    for (std::size_t first = 0; first + variant.members.size() <= streams.size(); ++first) {
      try {
        for (const detail::Schema& member : variant.members)
          writers.emplace_back(*streams[first + writers.size()], key, member);
        break;
      } catch (const UsageError&) {
        writers.clear();
      }
    }
    return writers;
  }

  void open(formats::SchemaStore* schemas, const std::string& topic) {
    if (key_) key_encoder_ = make_encoder(key_->layout(), schemas, topic);
    if (!value_) return;
    formats::Layout layout = producer_layout(value_->layout(), *stream_);
    columns_ = layout.columns;
    value_encoder_ = make_encoder(layout, schemas, topic);
    if (!stream_->schema || layout.schema || stream_->value.columns.empty()) return;
    layout.schema = stream_->load_schema_for_writing();
    if (!find_unsupported(layout, formats::Direction::write))
      schema_encoder_ = make_encoder(layout, schemas, topic);
  }

  void write(Value key, Value value, std::optional<v1::Window> window, Arena& arena, v1::Message& message) {
    if (!key.is_null()) message.key = encoded(*key_encoder_, key_->to_columns(key, arena));
    if (message.key) append_window(window, *message.key);
    if (!value.is_null()) message.value = encode_value(value, arena);
    const std::optional<plan::EventTypes>& types = stream_->event_types;
    if (types && types->by == By::header &&
        !std::ranges::contains(message.headers, types->locator, &v1::Headers::value_type::first))
      message.headers.emplace_back(types->locator, event_type());
  }

 private:
  [[nodiscard]] std::size_t differences() const {
    return (key_ ? key_->differences() : 0) + (value_ ? value_->differences() : 0);
  }
  [[nodiscard]] std::string_view event_type() const {
    return stream_->event_types ? stream_->event_types->names.front() : std::string_view();
  }

  void append_window(std::optional<v1::Window> window, std::string& key) const {
    if (window && !stream_->window)
      throw UsageError("the record has a window, and the topic's keys have none");
    if (!stream_->window) return;
    if (!window) throw UsageError("the topic's keys have a window", "push a weir::Record that has one");
    Buffer suffix;
    stream_->window->append(suffix, {.start = window->start.time_since_epoch().count(),
                                     .end = window->end.time_since_epoch().count()});
    key += suffix.view();
  }

  std::optional<std::string> encode_value(Value value, Arena& arena) {
    std::span<const Value> columns = value_->to_columns(value, arena);
    if (stream_->event_types && stream_->event_types->by == By::field)
      columns = with_text_at(stream_->event_types->path, event_type(), columns_, columns, arena);
    // A JSON Schema says which nulls to leave out. A value that breaks it goes in all the same, to be judged.
    if (Bytes bytes; schema_encoder_ && !schema_encoder_->encode(columns, bytes))
      return std::optional<std::string>(bytes);
    return encoded(*value_encoder_, columns);
  }

  const plan::Stream* stream_;
  std::optional<TypedPart> key_;
  std::optional<TypedPart> value_;
  /// The value's, and perhaps one more for its event type.
  std::vector<Field> columns_;
  std::unique_ptr<formats::Encoder> key_encoder_;
  std::unique_ptr<formats::Encoder> value_encoder_;
  std::unique_ptr<formats::Encoder> schema_encoder_;
};

TypedWriter::TypedWriter(const plan::Plan& plan, const std::string& topic, const detail::Schema& key,
                         const detail::Schema& value)
    : is_variant_(value.kind == Kind::variant) {
  const Streams streams = readers_of(plan, topic);
  if (is_variant_) writers_ = StreamWriter::in_order(streams, key, value);
  if (writers_.empty()) {
    for (const detail::Schema& one : is_variant_ ? std::span(value.members) : std::span(&value, 1))
      writers_.push_back(StreamWriter::best_of(streams, key, one));
  }
  for (StreamWriter& writer : writers_) writer.open(plan.schemas.get(), topic);
}

TypedWriter::~TypedWriter() = default;

void TypedWriter::write(Value key, Value value, std::optional<v1::Window> window, Arena& arena,
                        v1::Message& message) {
  std::size_t alternative = 0;
  if (is_variant_ && !value.is_null()) {
    const std::span<const Value> items = value.as_items();
    while (alternative + 1 < items.size() && items[alternative].is_null()) ++alternative;
    value = items[alternative];
  }
  writers_[alternative].write(key, value, window, arena, message);
}

}  // namespace weir::library
