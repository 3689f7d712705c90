#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.hpp"

namespace weir::formats {

enum class Format : std::uint8_t {
  json,
  json_sr,
  delimited,
  kafka,
  none,
  avro,
  avro_nosr,
  protobuf,
  protobuf_nosr,
  thrift,
};

/// The language of a format's schemas.
enum class Language : std::uint8_t { avro, protobuf, json, thrift };

struct FormatTraits {
  std::string_view name;
  std::optional<Language> language;
  /// Its bytes start with the id of a schema in a registry.
  bool is_framed = false;
  /// Whether one column can be a field of a record, and whether it can be a bare value.
  bool wraps = false;
  bool unwraps = false;
};

const FormatTraits& traits_of(Format format);
inline std::string_view name_of(Format format) { return traits_of(format).name; }
/// Whatever the letter case.
std::optional<Format> find_format(std::string_view name);
std::vector<std::string> format_names();

class Schema;
using SchemaPtr = std::shared_ptr<const Schema>;

/// How a Protobuf schema that is made from columns tells NULL from a zero.
enum class ProtobufNulls : std::uint8_t { as_defaults, optional, wrapper };
enum class ThriftProtocol : std::uint8_t { binary, compact };
/// What a registry's subject is named after.
enum class SubjectStrategy : std::uint8_t { topic, record, topic_record };

/// How the columns of a key or a value lie in its bytes.
struct Layout {
  Format format = Format::json;
  std::vector<Field> columns;
  /// Whether the columns are named fields of a record. If not, they are one bare value, or DELIMITED.
  bool wrapped = true;
  bool is_key = false;

  /// The schema that the script gave: what a sink writes, and what a source reads its data as.
  /// Without one, a format that needs a schema makes it from the columns.
  SchemaPtr schema;
  /// Set if that schema was given by its id, and so needs no registering.
  std::optional<std::int32_t> schema_id;
  /// For a schema that is made from the columns. Empty for ksqlDB's default.
  std::string full_name;
  SubjectStrategy subject_strategy = SubjectStrategy::topic;
  /// JSON_SR: each value is checked against the schema that it names.
  bool validates = false;

  char delimiter = ',';
  ProtobufNulls protobuf_nulls = ProtobufNulls::as_defaults;
  ThriftProtocol thrift_protocol = ThriftProtocol::binary;

  /// One STRING or BYTES column that is the bytes themselves.
  [[nodiscard]] bool is_raw() const;
  /// What the bytes hold as a whole: a STRUCT of the columns, or the type of the one bare value.
  [[nodiscard]] Type root_type() const;
};

/// The first of the columns that holds a MAP whose keys are not STRING, at any depth.
const Field* find_map_with_other_keys(const Layout& layout);

/// How a key and a value lie together in a row of a JSON row file: as one object, unless there is
/// only a bare value.
Layout row_layout(const Layout& key, const Layout& value);

}  // namespace weir::formats
