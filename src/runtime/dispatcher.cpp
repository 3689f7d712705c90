#include "runtime/dispatcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/delimited/delimited.hpp"
#include "plan/event_types.hpp"
#include "runtime/row_layout.hpp"

namespace weir::runtime {
namespace {

using By = plan::EventTypes::By;

/// Reads the event type of one kind of record.
class TypeReader {
 public:
  virtual ~TypeReader() = default;
  /// Leaves `name` null if the record has none. The value is not null.
  [[nodiscard]] virtual Verdict read(Incoming& incoming, Bytes& name) = 0;
};

class WriterName final : public TypeReader {
 public:
  WriterName(formats::Format format, formats::SchemaStore& schemas)
      : finder_(make_writer_finder(format, schemas)) {}

  Verdict read(Incoming& incoming, Bytes& name) override {
    formats::WriterFinder::Writer writer;
    if (Verdict fault = finder_->find(incoming.value, writer)) return fault;
    name = writer.schema->name_of(writer.body);
    return std::nullopt;
  }

 private:
  std::unique_ptr<formats::WriterFinder> finder_;
};

/// Of all rows, only those of an Avro file have a schema.
class FileSchemaName final : public TypeReader {
 public:
  explicit FileSchemaName(const RowForm* form) {
    if (form == nullptr || form->kind != RowForm::Kind::avro) return;
    try {
      schema_ = formats::parse_schema({.language = formats::Language::avro, .text = form->schema});
    } catch (const UsageError& error) {
      problem_ = fmt::format("the file's schema cannot be read: {}", error.what());
    }
  }

  Verdict read(Incoming& incoming, Bytes& name) override {
    if (!schema_) return Fault{.message = problem_};
    name = schema_->name_of(incoming.value.bytes());
    return std::nullopt;
  }

 private:
  formats::SchemaPtr schema_;
  std::string problem_ =
      "the event type is the name of the writer's schema, and only the rows of an Avro file have one";
};

class FieldValue final : public TypeReader {
 public:
  FieldValue(const plan::Stream& stream, const Record& sample, formats::SchemaStore* schemas) {
    const plan::EventTypes& types = *stream.event_types;
    const std::vector<Field>& columns = stream.value.columns;
    const auto declared = std::ranges::find_if(
        columns, [&](const Field& column) { return equals_ignoring_case(column.name, types.locator); });
    const bool has_names = sample.is_row
                               ? sample.form == nullptr || sample.form->kind == RowForm::Kind::avro ||
                                     !sample.form->header.empty()
                               : !plan::is_positional(stream.value);
    if (!has_names && (declared == columns.end() || !declared->type.is(TypeKind::string))) return;

    const Field field = has_names ? field_at(types.path) : *declared;
    depth_ = has_names ? types.path.size() - 1 : 0;
    const auto position = static_cast<std::size_t>(declared - columns.begin());
    if (sample.form != nullptr && has_names) {
      decoder_ = make_field_decoder(stream, *sample.form, {field});
    } else if (sample.form != nullptr) {
      const std::size_t key_fields = with_window_bounds(stream.key.columns, stream).size();
      decoder_ = formats::delimited::make_field_decoder(sample.form->delimiter, key_fields + position);
    } else if (!has_names && stream.value.format == formats::Format::delimited) {
      decoder_ = formats::delimited::make_field_decoder(stream.value.delimiter, position);
    } else if (!has_names) {
      decoder_ = pick_columns(make_decoder(stream.value), columns.size(), {position});
    } else {
      formats::Layout layout = sample.is_row ? formats::Layout() : stream.value;
      // A frame names the writer's schema, which may be of another type than this stream's.
      if (traits_of(layout.format).is_framed) layout.schema = nullptr;
      layout.columns = {field};
      layout.wrapped = true;
      layout.validates = false;
      decoder_ = make_decoder(layout, {.accepts_any_value = true}, schemas);
    }
  }

  Verdict read(Incoming& incoming, Bytes& name) override {
    if (!decoder_) return std::nullopt;
    Value value;
    if (Verdict fault = decoder_->decode(incoming.value, {&value, 1}, incoming.arena)) return fault;
    for (std::size_t i = 0; i < depth_ && !value.is_null(); ++i) value = value.as_items().front();
    if (!value.is_null()) name = value.as_text();
    return std::nullopt;
  }

 private:
  static Field field_at(std::span<const std::string> path) {
    return {.name = to_upper(path.front()),
            .type = path.size() == 1 ? Type(TypeKind::string) : Type::structure({field_at(path.subspan(1))}),
            .declared = path.front()};
  }

  std::unique_ptr<formats::Decoder> decoder_;
  std::size_t depth_ = 0;
};

bool tell_alike(const plan::Stream& a, const plan::Stream& b) {
  const plan::EventTypes& types = *a.event_types;
  if (types.by != b.event_types->by || types.locator != b.event_types->locator) return false;
  const bool needs_no_columns = a.value.format == formats::Format::json || types.by == By::schema;
  return types.by == By::header || (a.value.format == b.value.format && needs_no_columns);
}

std::string describe_absence(const plan::EventTypes& types) {
  if (types.by == By::schema) return "the record has no event type: it names no schema that has a name";
  return fmt::format("the record has no event type: the {} {} is missing or null",
                     types.by == By::header ? "header" : "field", quote(types.locator));
}

}  // namespace

struct Dispatcher::Teller {
  const plan::Stream* stream;
  ByRecordKind<TypeReader> readers;
  Bytes name;
  Verdict fault;

  void tell(const Record& record, Incoming& incoming, formats::SchemaStore* schemas) {
    const plan::EventTypes& types = *stream->event_types;
    name.reset();
    fault.reset();
    if (types.by == By::header) {
      for (const Header& header : record.headers) {
        if (header.name == types.locator) name = header.value;
      }
    } else if (record.value) {
      fault = readers.get(record, [&] { return make_reader(record, schemas); }).read(incoming, name);
    }
    if (name && name->empty()) name.reset();
  }

  [[nodiscard]] std::unique_ptr<TypeReader> make_reader(const Record& sample,
                                                        formats::SchemaStore* schemas) const {
    if (stream->event_types->by == By::field) return std::make_unique<FieldValue>(*stream, sample, schemas);
    if (sample.is_row) return std::make_unique<FileSchemaName>(sample.form);
    return std::make_unique<WriterName>(stream->value.format, *schemas);
  }
};

Dispatcher::Dispatcher(const plan::Plan& plan, const plan::Intake& intake) : schemas_(plan.schemas.get()) {
  constexpr std::size_t shown_characters = 300;
  std::vector<std::string> known;
  for (const plan::Intake::Reader& reader : intake.readers) {
    const plan::Stream& stream = plan.streams[reader.stream];
    Claim& claim = claims_.emplace_back();
    if (!stream.event_types) continue;
    claim.types = &*stream.event_types;
    claim.teller = std::ranges::find_if(
                       tellers_, [&](const Teller& teller) { return tell_alike(*teller.stream, stream); }) -
                   tellers_.begin();
    if (claim.teller == tellers_.size()) tellers_.push_back({.stream = &stream});
    ignores_unknown_ = ignores_unknown_ || claim.types->ignores_unknown;
    known.insert(known.end(), claim.types->names.begin(), claim.types->names.end());
  }
  known_ = printable(fmt::to_string(fmt::join(known, ", ")), shown_characters);
}

Dispatcher::~Dispatcher() = default;

Verdict Dispatcher::sort(const Record& record, Incoming& incoming) {
  for (Teller& teller : tellers_) teller.tell(record, incoming, schemas_);
  is_claimed_ = false;
  for (Claim& claim : claims_) {
    if (claim.types != nullptr) {
      const Bytes& name = tellers_[claim.teller].name;
      claim.holds = name && std::ranges::contains(claim.types->names, *name);
    }
    is_claimed_ = is_claimed_ || claim.holds;
  }
  return is_claimed_ ? std::nullopt : explain_unclaimed();
}

Verdict Dispatcher::explain_unclaimed() const {
  const auto named =
      std::ranges::find_if(tellers_, [](const Teller& teller) { return teller.name.has_value(); });
  // Bytes that cannot be read may well be of a known type, so they are never ignored.
  const auto failed =
      std::ranges::find_if(tellers_, [](const Teller& teller) { return teller.fault.has_value(); });
  if (failed != tellers_.end() && named == tellers_.end()) return failed->fault;
  for (const Claim& claim : claims_) {
    // Another stream's columns gave the name, and the stream that it belongs to could not read its own.
    if (named != tellers_.end() && std::ranges::contains(claim.types->names, *named->name) &&
        tellers_[claim.teller].fault)
      return tellers_[claim.teller].fault;
  }
  if (ignores_unknown_) return std::nullopt;
  return Fault{.stage = FaultStage::type,
               .message = named == tellers_.end() ? describe_absence(*tellers_.front().stream->event_types)
                                                  : fmt::format("unknown event type {}; the script reads {}",
                                                                quote(*named->name), known_)};
}

}  // namespace weir::runtime
