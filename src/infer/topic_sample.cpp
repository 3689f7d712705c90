#include "infer/topic_sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <string_view>
#include <utility>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/common/payload.hpp"
#include "formats/delimited/fields.hpp"
#include "formats/serde/frame.hpp"
#include "formats/serde/serde.hpp"
#include "infer/rows.hpp"

namespace weir::infer {
namespace {

using formats::Format;

/// A key or a value that is not null.
struct Datum {
  std::string_view bytes;
  Bytes schema_header;
};
using Data = std::vector<Datum>;

Data collect(std::span<const Record> records, Bytes Record::* part, std::string_view header_name) {
  Data data;
  for (const Record& record : records) {
    const Bytes& bytes = record.*part;
    if (!bytes) continue;
    Datum& datum = data.emplace_back(Datum{.bytes = *bytes});
    for (const Header& header : record.headers) {
      if (header.name == header_name) datum.schema_header = header.value;
    }
  }
  return data;
}

Data values_of(const std::string& topic, std::span<const Record> records) {
  Data values = collect(records, &Record::value, formats::value_schema_header);
  if (!values.empty()) return values;
  throw RunError(fmt::format("cannot infer columns from the topic {}: it has no records{}", quote(topic),
                             records.empty() ? "" : " with a value"));
}

/// A few bad records must not hide the format of the rest.
bool is_most(std::size_t count, const Data& data) { return count > 0 && 2 * count >= data.size(); }

template <class Test>
bool most_are(const Data& data, Test test) {
  return is_most(static_cast<std::size_t>(std::ranges::count_if(data, test, &Datum::bytes)), data);
}

bool is_text(std::string_view bytes) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' && !is_space(c); };
  return utf8::is_valid(bytes) && std::ranges::none_of(bytes, is_control);
}

/// The types that framed data was written with.
struct Writers {
  Format format = Format::avro;
  /// By name, and then by the id of each version.
  std::map<std::string, std::map<std::int32_t, Type>> types;
  std::size_t count = 0;
};

Writers find_writers(const Data& data, Format format, formats::SchemaStore& schemas) {
  Writers writers{.format = format};
  const std::unique_ptr<formats::WriterFinder> finder = formats::make_writer_finder(format, schemas);
  formats::Payload payload;
  for (const Datum& datum : data) {
    payload.reset(datum.bytes, datum.schema_header);
    formats::WriterFinder::Writer writer;
    if (finder->find(payload, writer)) continue;
    ++writers.count;
    const std::string name(writer.schema->name_of(writer.body));
    std::map<std::int32_t, Type>& versions = writers.types[name];
    if (versions.contains(writer.id)) continue;
    const formats::SchemaPtr branch =
        name == writer.schema->full_name() ? nullptr : writer.schema->find(name);
    versions.emplace(writer.id, branch ? branch->type() : writer.schema->type());
  }
  return writers;
}

std::optional<Writers> find_writers(const Data& data, formats::SchemaStore* schemas) {
  if (schemas == nullptr) return std::nullopt;
  for (const Format format : {Format::avro, Format::protobuf, Format::json_sr}) {
    if (Writers writers = find_writers(data, format, *schemas); is_most(writers.count, data)) return writers;
  }
  return std::nullopt;
}

/// The newest version, with the fields that only older ones have.
Type combine(const std::map<std::int32_t, Type>& versions) {
  const Type& newest = versions.rbegin()->second;
  if (!newest.is(TypeKind::structure)) return newest;
  std::vector<Field> fields;
  std::set<std::string> names;
  for (const auto& [id, type] : std::views::reverse(versions)) {
    if (!type.is(TypeKind::structure)) continue;
    for (const Field& field : type.fields()) {
      if (names.insert(field.name).second) fields.push_back(field);
    }
  }
  return Type::structure(std::move(fields));
}

/// Whether the first byte of eight is that of a double of an everyday size, and of no everyday integer.
bool looks_like_double(std::string_view bytes) {
  const unsigned exponent = static_cast<unsigned char>(bytes.front()) & 0x7FU;
  return exponent >= 0x3C && exponent <= 0x44;
}

/// For data in the KAFKA format.
Type primitive_type(const Data& data, std::string_view part, bool has_registry) {
  if (std::ranges::all_of(data, is_text, &Datum::bytes)) return Type(TypeKind::string);
  const auto all_have_size = [&](std::size_t size) {
    return std::ranges::all_of(data, [&](const Datum& datum) { return datum.bytes.size() == size; });
  };
  const bool has_header = data.front().schema_header.has_value();
  if (!has_header && all_have_size(sizeof(std::int32_t))) return Type(TypeKind::integer);
  if (!has_header && all_have_size(sizeof(std::int64_t)))
    return Type(most_are(data, looks_like_double) ? TypeKind::double_precision : TypeKind::bigint);
  if (has_header || most_are(data, formats::looks_framed)) {
    throw UsageError(fmt::format("the {}s name schemas of a Schema Registry{}", part,
                                 has_registry ? ", and this one does not have them" : ""),
                     "give the address of theirs with --schema-registry URL");
  }
  return Type(most_are(data, is_text) ? TypeKind::string : TypeKind::bytes);
}

std::unique_ptr<Rows> learn(const Data& data, std::unique_ptr<Rows> rows) {
  const auto is_read = [&](std::string_view bytes) { return !rows->add(bytes, 0); };
  if (!most_are(data, is_read)) return nullptr;
  rows->settle();
  return rows;
}

/// Nearly all must have the same number of fields, since sentences have commas too.
bool is_delimited_by(const Data& data, char delimiter) {
  formats::delimited::FieldSplitter splitter(delimiter, 1);
  Arena arena;
  std::map<std::size_t, std::size_t> widths;
  std::size_t most = 0;
  for (const Datum& datum : data) {
    arena.reset();
    if (is_text(datum.bytes) && !splitter.split(datum.bytes, arena) && splitter.count() > 1)
      most = std::max(most, ++widths[splitter.count()]);
  }
  return 10 * most >= 9 * data.size();
}

/// Null unless the values are JSON or delimited.
std::unique_ptr<Rows> learn_text(const Data& values) {
  if (std::unique_ptr<Rows> rows = learn(values, make_json_rows())) return rows;
  for (const char delimiter : std::string_view("\t|;,")) {
    if (is_delimited_by(values, delimiter))
      return learn(values, make_csv_rows({.delimiter = delimiter}, CsvOrigin::topic));
  }
  return nullptr;
}

bool holds_map(const Type& type) {
  return type.is(TypeKind::map) || std::ranges::any_of(type.fields(), holds_map, &Field::type);
}

/// Empty unless the keys are JSON. A bare number is more often a string of digits.
std::optional<Type> json_key_type(const Data& keys) {
  json::Parser parser;
  ShapeLearner learner;
  for (const Datum& key : keys) {
    const std::optional<json::Value> value = parser.parse(key.bytes);
    if (!value) return std::nullopt;
    learner.add(*value, 0);
  }
  learner.settle();
  const json::Kind kind = learner.shape().sole_kind();
  if (kind != json::Kind::object && kind != json::Kind::array && kind != json::Kind::string)
    return std::nullopt;
  return learner.shape().type(Times::as_text);
}

void declare_key(const Data& keys, formats::SchemaStore* schemas, Declaration& stream) {
  if (keys.empty()) return;
  Format format = Format::kafka;
  Type type(TypeKind::bytes);
  if (const std::optional<Writers> writers = find_writers(keys, schemas)) {
    const Type written = combine(writers->types.begin()->second);
    if (writers->types.size() == 1 && !holds_map(written)) {
      format = writers->format;
      type = written;
    }
  } else if (const std::optional<Type> json = json_key_type(keys); json && !holds_map(*json)) {
    format = Format::json;
    type = *json;
  } else {
    type = primitive_type(keys, "key", schemas != nullptr);
  }
  stream.properties.push_back(fmt::format("KEY_FORMAT='{}'", name_of(format)));
  if (traits_of(format).unwraps) return stream.add({.name = "rowkey", .type = type, .is_key = true});
  for (const Field& field : type.fields())
    stream.add({.name = field.name, .type = field.type, .is_key = true});
}

std::vector<Declaration> declare_types(const Writers& writers, const Declaration& common) {
  std::vector<Declaration> streams;
  std::set<std::string> names;
  // Types without a name cannot be told apart by it.
  const bool is_one = writers.types.size() == 1 || writers.types.contains("");
  std::map<std::string, std::map<std::int32_t, Type>> types;
  for (const auto& [name, versions] : writers.types)
    types[is_one ? "" : name].insert(versions.begin(), versions.end());

  for (const auto& [name, versions] : types) {
    Declaration& stream = streams.emplace_back(common);
    stream.format = writers.format;
    stream.add_value(combine(versions));
    if (is_one) break;
    stream.name = stream_name_from(name.substr(name.rfind('.') + 1));
    while (!names.insert(to_upper(stream.name)).second) stream.name += fmt::format("_{}", streams.size());
    stream.properties.push_back("EVENT_TYPE=" + string_literal(name));
  }
  return streams;
}

}  // namespace

std::vector<Declaration> declare_topic(const std::string& topic, std::span<const Record> records,
                                       formats::SchemaStore* schemas) {
  const Data values = values_of(topic, records);
  Declaration stream{.name = stream_name_from(topic), .topic = topic};
  declare_key(collect(records, &Record::key, formats::key_schema_header), schemas, stream);
  if (const std::optional<Writers> writers = find_writers(values, schemas))
    return declare_types(*writers, stream);

  if (const std::unique_ptr<Rows> rows = learn_text(values)) {
    rows->declare(Times::typed, stream);
  } else {
    stream.format = Format::kafka;
    stream.add_bare_value(primitive_type(values, "value", schemas != nullptr));
  }
  return {stream};
}

std::string json_schema_of_topic(const std::string& topic, std::span<const Record> records) {
  if (const std::unique_ptr<Rows> rows = learn_text(values_of(topic, records))) return rows->json_schema();
  throw UsageError(fmt::format("the values of {} are neither plain JSON nor delimited text", quote(topic)),
                   "leave out --json-schema for a CREATE STREAM statement");
}

}  // namespace weir::infer
