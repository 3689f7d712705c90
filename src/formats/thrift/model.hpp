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

#include "formats/common/column_binding.hpp"
#include "formats/common/schema.hpp"

/// A parsed IDL: a graph of types, with cycles where a struct holds itself.
namespace weir::formats::thrift {

/// The types, constants and enum values that an IDL may spell out, with the files that it includes.
inline constexpr std::size_t max_parts = 500'000;
inline constexpr std::size_t max_name_bytes = 1024;
inline constexpr std::size_t max_files = 1000;

enum class Kind : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  real,
  string,
  binary,
  uuid,
  enumeration,
  list,
  set,
  map,
  structure,  ///< Also a union or an exception.
  reference,  ///< A name, until the file is linked.
};

/// As an IDL spells it.
std::string_view name_of(Kind kind);

/// What the data says of a value's type, by the binary protocol's numbers.
enum class Wire : std::uint8_t {
  stop = 0,
  boolean = 2,
  int8 = 3,
  real = 4,
  int16 = 6,
  int32 = 8,
  int64 = 10,
  string = 11,
  structure = 12,
  map = 13,
  set = 14,
  list = 15,
  uuid = 16,
};

Wire wire_of(Kind kind);
std::string_view name_of(Wire wire);

/// A value that an IDL spells out, checked against its type.
struct Constant {
  std::int64_t integer = 0;
  double real = 0;
  std::string bytes;
  /// Elements; keys and values in turn; or some of a struct's fields, in their order.
  std::vector<Constant> items;
  /// Which field of its struct it is.
  std::size_t position = 0;
};

struct Node;

struct Member {
  std::int16_t id = 0;
  std::string name;
  const Node* type = nullptr;
  bool is_required = false;
  std::optional<Constant> default_value;
};

struct Node {
  Kind kind = Kind::boolean;
  Wire wire = Wire::boolean;
  /// Of a struct or an enum, without a namespace.
  std::string name;

  const Node* key = nullptr;
  /// An element, or a map's value.
  const Node* item = nullptr;

  /// Where two symbols have one number, the first.
  std::map<std::int64_t, std::string> symbols;
  std::map<std::string, std::int64_t, std::less<>> numbers;

  bool is_union = false;
  /// As they were declared.
  std::vector<Member> fields;
  /// Their positions.
  std::map<std::int16_t, std::size_t> by_id;
  std::vector<std::size_t> required;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] std::vector<std::string> field_names() const;
  /// Whether an integer type, or an enum's 32 bits, can hold the number.
  [[nodiscard]] bool holds(std::int64_t number) const;
  /// For messages: `i64`, `struct "Order"`.
  [[nodiscard]] std::string describe() const;
};

struct NamedStruct {
  const Node* node = nullptr;
  std::string full_name;
  /// What the file that includes it calls its file. Empty in the main file.
  std::string prefix;
};

struct Document {
  SchemaText text;
  std::deque<Node> nodes;
  /// Never empty. The main file's come last.
  std::vector<NamedStruct> structs;
};
using DocumentPtr = std::shared_ptr<const Document>;

/// `name` is for messages, and may be empty.
DocumentPtr parse_document(const SchemaText& text, const std::string& name);

/// The SQL type of a node that is not nested. Beside a `column` that stands for what lies under it, an
/// enum is its number and a string or a uuid is its bytes.
Type scalar_type(const Node& node, const Type& column = {});

/// Whether a type stands for a map as an array of its keys and values.
bool is_entry_array(const Type& type);

/// Empty if the node has no SQL type, because it would hold one of the `enclosing` structs.
std::optional<Type> infer_type(const Node& node, std::vector<const Node*>& enclosing, InferenceBudget& budget,
                               std::size_t depth = 0);

}  // namespace weir::formats::thrift
