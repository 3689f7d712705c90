#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/schema.hpp"
#include "types/type.hpp"

/// What the codecs need to know of a .proto file.
namespace weir::formats::protobuf {

/// The fields of an inferred type, where a message counts each time that it is used.
inline constexpr std::size_t max_inferred_fields = 100'000;
/// The files that one schema is made of.
inline constexpr std::size_t max_files = 1000;

/// What ksqlDB assumes of a decimal whose schema does not say.
inline constexpr int default_precision = 64;

enum class Kind : std::uint8_t {
  int32,
  sint32,
  sfixed32,
  uint32,
  fixed32,
  int64,
  sint64,
  sfixed64,
  uint64,
  fixed64,
  float32,
  float64,
  boolean,
  enumeration,
  string,
  bytes,
  message,
  group,
};

/// What a message stands for in SQL.
enum class Meaning : std::uint8_t { record, wrapper, timestamp, date, time, decimal };

struct Enum {
  std::string name;
  /// Whether only the declared numbers are allowed, as in proto2.
  bool is_closed = false;
  /// The first name of each number.
  std::map<std::int64_t, std::string> names;
  std::map<std::string, std::int64_t, std::less<>> numbers;

  /// What comes before a number that has no name, as in Java's library and so in ksqlDB.
  [[nodiscard]] std::string unknown_prefix() const { return "UNKNOWN_ENUM_VALUE_" + name + "_"; }
};

struct Message;

struct MessageField {
  std::string name;
  std::uint32_t number = 0;
  Kind kind = Kind::int32;
  bool is_repeated = false;
  bool is_packed = false;
  bool is_required = false;
  /// Whether absent differs from zero.
  bool has_presence = false;
  bool declares_default = false;
  /// The default, as it would lie on the wire.
  std::uint64_t default_bits = 0;
  std::string default_text;
  /// A position in Message::oneofs.
  std::optional<std::size_t> oneof;
  const Message* message = nullptr;
  const Enum* enumeration = nullptr;
  /// The precision and scale that Confluent's `field_meta` option gives.
  std::optional<Type> decimal;

  /// The SQL type of one value that is not a record or a wrapper.
  [[nodiscard]] Type value_type() const;
  /// As a .proto file would have it: `repeated int32`.
  [[nodiscard]] std::string describe() const;
};

struct Message {
  std::string full_name;
  Meaning meaning = Meaning::record;
  std::vector<MessageField> fields;
  /// The name that ksqlDB gives to the STRUCT of each oneof.
  std::vector<std::string> oneofs;
  /// The entry of a true `map`, which always has a key and a value.
  bool is_map_entry = false;
  /// These two are set only in the schema's own file.
  std::vector<std::int32_t> path;
  std::vector<const Message*> nested;

  /// Whether a list of these is a MAP: true of what Kafka Connect writes for one, too.
  [[nodiscard]] bool is_entry() const;
  [[nodiscard]] const MessageField* field_numbered(std::uint32_t number) const;
  /// For each column, a position in `fields`, or beyond their end one in `oneofs`.
  [[nodiscard]] std::vector<std::optional<std::size_t>> match(std::span<const Field> columns) const;
  /// For each field of a oneof's STRUCT, the member that it stands for, or null.
  [[nodiscard]] std::vector<const MessageField*> match_members(std::size_t oneof,
                                                               std::span<const Field> columns) const;
};

struct Model {
  SchemaText text;
  std::deque<Message> messages;
  std::deque<Enum> enums;
  /// Those at the top of the schema's own file. Never empty.
  std::vector<const Message*> roots;
};

/// See Schema::type().
Type infer_type(const Message& message);

/// Whether a column can hold every uint64, which must then not pass through a BIGINT.
bool needs_wide_integer(Kind kind, const Type& column);
Type wide_integer_type();

}  // namespace weir::formats::protobuf
