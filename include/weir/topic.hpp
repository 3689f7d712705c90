#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/types.hpp"

namespace WEIR_NAMESPACE {

/// How a key or a value lies in its bytes. Make one with the functions below.
struct Format {
  /// As VALUE_FORMAT takes it. Empty for plain() where that can hold the type, and else json().
  std::string name{};
  std::string schema_file{};
  /// Of the record or message: in that file, or in the schema that a sink makes from the type.
  std::string type_name{};
};

/// Kafka's own serdes: text, bytes, and big-endian numbers.
inline Format plain() { return {"KAFKA"}; }
inline Format csv() { return {"DELIMITED"}; }
/// With a JSON Schema, each value that is read is validated against it.
inline Format json(std::string schema_file = {}) { return {"JSON", std::move(schema_file)}; }
inline Format thrift(std::string idl_file, std::string struct_name = {}) {
  return {"THRIFT", std::move(idl_file), std::move(struct_name)};
}

// These have their schemas in a Schema Registry.
inline Format avro(std::string record_name = {}) { return {"AVRO", {}, std::move(record_name)}; }
inline Format protobuf(std::string message_name = {}) { return {"PROTOBUF", {}, std::move(message_name)}; }
inline Format json_with_registry() { return {"JSON_SR"}; }

// These need none. Without a file, the schema is made from the type.
inline Format bare_avro(std::string schema_file = {}) { return {"AVRO_NOSR", std::move(schema_file)}; }
inline Format bare_protobuf(std::string proto_file = {}, std::string message_name = {}) {
  return {"PROTOBUF_NOSR", std::move(proto_file), std::move(message_name)};
}

/// Any other properties of SQL's WITH clause, such as {"DEAD_LETTER_TOPIC", "rejects"}.
using Properties = std::map<std::string, std::string>;

struct SourceOptions {
  Format key{};
  Format value{};
  /// The field that holds the key in a row file. The default is `key`.
  std::string key_field{};
  /// The member of the value that holds the event's time. Without one, that is the record's timestamp.
  std::string time_field{};
  Duration allowed_lateness{};
  std::optional<Duration> idle_timeout{};
  /// For a std::variant: the event type of each alternative, in order.
  std::vector<std::string> event_types{};
  /// The topic for its records that fail. The default is the group's name and "-dead-letters".
  std::string dead_letters{};
  Properties with{};
};

struct SinkOptions {
  Format key{};
  Format value{};
  /// The field that holds the key in a row file. The default is `key`.
  std::string key_field{};
  /// Of the query that ends here, and so of its state. The default is the topic of its first sink.
  std::string name{};
  Properties with{};
};

struct ValidationOptions {
  /// Also checks the schema's `format` keywords.
  bool assert_formats = false;
};

}  // namespace WEIR_NAMESPACE
