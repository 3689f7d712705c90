#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/schema.hpp"

/// A parsed schema: a graph of types, with cycles where a record holds itself.
namespace weir::formats::avro {

/// The types that one schema may spell out, with those of the schemas that it refers to.
inline constexpr std::size_t max_types = 100'000;
inline constexpr std::size_t max_name_bytes = 1024;
/// The array elements of one record that take no bytes, such as nulls.
inline constexpr std::size_t max_empty_items = 100'000;

enum class Kind : std::uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  enumeration,
  array,
  map,
  record,
  choice,  ///< A union.
};

/// As a schema spells it.
std::string_view name_of(Kind kind);

enum class Logical : std::uint8_t { none, decimal, uuid, date, time, timestamp };

struct Node;

struct Member {
  std::string name;
  std::vector<std::string> aliases;
  const Node* type = nullptr;
  /// In the binary encoding. A default that is not of the field's type counts as none, since registries
  /// hold many such schemas and their data is sound.
  std::optional<std::string> default_bytes;
  bool has_wrong_default = false;
};

/// Positions by name.
using NameIndex = std::map<std::string, std::size_t, std::less<>>;

struct Node {
  Kind kind = Kind::null;
  /// False if every value is written as no bytes at all.
  bool takes_bytes = true;

  /// Of a record, an enum or a fixed: full names.
  std::string name;
  std::vector<std::string> aliases;

  Logical logical = Logical::none;
  int precision = 0;
  int scale = 0;
  std::int64_t units_per_milli = 1;

  std::int64_t size = 0;
  std::vector<std::string> symbols;
  std::optional<std::size_t> default_symbol;
  std::vector<Member> fields;
  /// Of the symbols or the fields.
  NameIndex positions;
  /// Kafka Connect marked this record as the entry of a map.
  bool is_map_entry = false;
  /// An array's element, or a map's value.
  const Node* item = nullptr;
  std::vector<const Node*> branches;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] std::optional<std::size_t> position_of(std::string_view member) const;
  [[nodiscard]] std::optional<std::size_t> null_branch() const;
  /// A union of null and one other type.
  [[nodiscard]] bool is_optional() const { return branches.size() == 2 && null_branch(); }
  /// An array of records of `key` and `value`, which is how Kafka Connect writes most maps.
  [[nodiscard]] bool holds_entries() const;
  /// For messages: `long`, `record "shop.Order"`.
  [[nodiscard]] std::string describe() const;
};

/// A full name without its namespace.
std::string_view short_name(std::string_view name);

/// Whether a type, a field or a symbol may be called this.
bool is_valid_name(std::string_view name);

struct Document {
  SchemaText text;
  std::deque<Node> nodes;
  const Node* root = nullptr;
};
using DocumentPtr = std::shared_ptr<const Document>;

/// A node, and what keeps it alive.
struct Root {
  DocumentPtr document;
  const Node* node = nullptr;
};

DocumentPtr parse_document(const SchemaText& text);

}  // namespace weir::formats::avro
