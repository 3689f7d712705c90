#include <fmt/format.h>

#include <set>
#include <string>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/avro/avro.hpp"
#include "formats/avro/model.hpp"
#include "formats/avro/sql_types.hpp"
#include "json/writer.hpp"

namespace weir::formats::avro {
namespace {

constexpr std::string_view default_name = "io.confluent.ksql.avro_schemas.KsqlDataSourceSchema";

std::string in_json(std::string_view text) {
  std::string quoted;
  json::append_string(quoted, text);
  return quoted;
}

std::string time_type(std::string_view base, std::string_view connect, std::string_view logical) {
  return fmt::format(
      R"({{"type":"{}","connect.version":1,"connect.name":"org.apache.kafka.connect.data.{}","logicalType":"{}"}})",
      base, connect, logical);
}

std::string decimal_type(const Type& type) {
  return fmt::format(R"({{"type":"bytes","scale":{0},"precision":{1},"connect.version":1,)"
                     R"("connect.parameters":{{"scale":"{0}","connect.decimal.precision":"{1}"}},)"
                     R"("connect.name":"org.apache.kafka.connect.data.Decimal","logicalType":"decimal"}})",
                     type.scale(), type.precision());
}

/// Spells types as ksqlDB does through Kafka Connect, so that a registry finds them to be the same.
/// A nested record is named after the fields that lead to it.
class Speller {
 public:
  std::string spell(const Type& type, const std::string& name) {
    switch (type.kind()) {
      case TypeKind::null:
        throw UsageError("Avro cannot hold a column that has no type", "cast the NULL to one");
      case TypeKind::boolean: return R"("boolean")";
      case TypeKind::integer: return R"("int")";
      case TypeKind::bigint: return R"("long")";
      case TypeKind::double_precision: return R"("double")";
      case TypeKind::string: return R"("string")";
      case TypeKind::bytes: return R"("bytes")";
      case TypeKind::decimal: return decimal_type(type);
      case TypeKind::date: return time_type("int", "Date", "date");
      case TypeKind::time: return time_type("int", "Time", "time-millis");
      case TypeKind::timestamp: return time_type("long", "Timestamp", "timestamp-millis");
      case TypeKind::array:
        return fmt::format(R"({{"type":"array","items":["null",{}]}})", spell(type.element(), name));
      case TypeKind::map: return spell_map(type, unused(name));
      case TypeKind::structure: return spell_record(type, unused(name));
    }
    std::unreachable();
  }

 private:
  std::string spell_map(const Type& type, const std::string& name) {
    if (!type.key().is(TypeKind::string)) {
      throw UsageError("Avro only holds a MAP whose keys are STRING, not " +
                       printable(type.to_string(), 100));
    }
    const std::string value = spell_field("value", type.element(), name + "_MapValue");
    return fmt::format(
        R"({{"type":"array","items":{{{},"fields":[{},{}],"connect.internal.type":"MapEntry"}},"connect.name":{}}})",
        record_start(name), spell_field("key", type.key(), name), value, in_json(name));
  }

  std::string spell_record(const Type& type, const std::string& name) {
    std::string fields;
    for (const Field& field : type.fields()) {
      const std::string field_name = without_dots(field.written_name());
      check_name(field_name, "field");
      if (!fields.empty()) fields += ',';
      fields += spell_field(field_name, field.type, fmt::format("{}_{}", name, field_name));
    }
    return fmt::format(R"({{{},"fields":[{}],"connect.name":{}}})", record_start(name), fields,
                       in_json(name));
  }

  std::string spell_field(std::string_view field, const Type& type, const std::string& name) {
    return fmt::format(R"({{"name":{},"type":["null",{}],"default":null}})", in_json(field),
                       spell(type, name));
  }

  static std::string record_start(std::string_view name) {
    const std::string_view own = short_name(name);
    check_name(own, "record");
    const std::string start = R"("type":"record","name":)" + in_json(own);
    return own == name ? start
                       : start + R"(,"namespace":)" + in_json(name.substr(0, name.size() - own.size() - 1));
  }

  static void check_name(std::string_view name, std::string_view what) {
    if (is_valid_name(name)) return;
    throw UsageError(fmt::format("Avro does not allow {} as the name of a {}", quote(name), what),
                     "a name has letters, digits and _, and does not start with a digit");
  }

  /// The fields A_B and A->B would give their records one name.
  std::string unused(const std::string& wanted) {
    std::string name = wanted;
    for (int n = 2; !names_.insert(name).second; ++n) name = fmt::format("{}_{}", wanted, n);
    return name;
  }

  std::set<std::string> names_;
};

}  // namespace

SchemaPtr schema_for(const Layout& layout) {
  const std::string name = layout.full_name.empty() ? std::string(default_name) : layout.full_name;
  return parse({.language = Language::avro, .text = Speller().spell(layout.root_type(), name)});
}

}  // namespace weir::formats::avro
