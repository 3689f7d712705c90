#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/avro/defaults.hpp"
#include "formats/avro/model.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"
#include "types/number_text.hpp"

namespace weir::formats::avro {
namespace {

struct TimeType {
  std::string_view name;
  Kind kind;
  Logical logical;
  std::int64_t units_per_milli = 1;
};

/// By their logical type, and by the name that alone marks them in older schemas from Kafka Connect.
constexpr auto time_types = std::to_array<TimeType>({
    {"date", Kind::int32, Logical::date},
    {"time-millis", Kind::int32, Logical::time},
    {"time-micros", Kind::int64, Logical::time, 1000},
    {"timestamp-millis", Kind::int64, Logical::timestamp},
    {"timestamp-micros", Kind::int64, Logical::timestamp, 1000},
    {"timestamp-nanos", Kind::int64, Logical::timestamp, 1'000'000},
    {"local-timestamp-millis", Kind::int64, Logical::timestamp},
    {"local-timestamp-micros", Kind::int64, Logical::timestamp, 1000},
    {"local-timestamp-nanos", Kind::int64, Logical::timestamp, 1'000'000},
    {"org.apache.kafka.connect.data.Date", Kind::int32, Logical::date},
    {"org.apache.kafka.connect.data.Time", Kind::int32, Logical::time},
    {"org.apache.kafka.connect.data.Timestamp", Kind::int64, Logical::timestamp},
});

std::optional<std::string_view> text_of(json::Value object, std::string_view name) {
  const std::optional<json::Value> value = object.find(name);
  return value && value->is(json::Kind::string) ? std::optional(value->text()) : std::nullopt;
}

/// A number, or its digits in a string, as Kafka Connect has them.
std::optional<std::int64_t> integer_of(std::optional<json::Value> object, std::string_view name) {
  const std::optional<json::Value> value =
      object && object->is(json::Kind::object) ? object->find(name) : std::nullopt;
  if (!value) return std::nullopt;
  return value->is(json::Kind::string) ? parse_integer(value->text()) : value->to_int64();
}

void mark_decimal(Node& node, json::Value object) {
  constexpr std::int64_t connect_precision = 64;
  const std::optional<json::Value> connect = object.find("connect.parameters");
  const std::int64_t scale = integer_of(object, "scale").value_or(integer_of(connect, "scale").value_or(0));
  const std::int64_t precision = std::min<std::int64_t>(
      integer_of(object, "precision")
          .value_or(integer_of(connect, "connect.decimal.precision").value_or(connect_precision)),
      limits::decimal_digits);
  if (precision < 1 || scale < 0 || scale > precision) return;
  node.logical = Logical::decimal;
  node.precision = static_cast<int>(precision);
  node.scale = static_cast<int>(scale);
}

/// As the specification asks, a logical type that is unknown or does not suit its type is ignored.
void mark_logical_type(Node& node, json::Value object) {
  const std::string_view name =
      text_of(object, "logicalType").value_or(text_of(object, "connect.name").value_or(""));
  if (name == "decimal" || name == "org.apache.kafka.connect.data.Decimal") {
    if (node.is(Kind::bytes) || node.size > 0) mark_decimal(node, object);
  } else if (name == "uuid") {
    if (node.size == 16) node.logical = Logical::uuid;
  } else if (const auto* time = std::ranges::find(time_types, name, &TimeType::name);
             time != time_types.end() && node.is(time->kind)) {
    node.logical = time->logical;
    node.units_per_milli = time->units_per_milli;
  }
}

std::optional<Kind> find_primitive(std::string_view name) {
  for (const Kind kind : {Kind::null, Kind::boolean, Kind::int32, Kind::int64, Kind::float32, Kind::float64,
                          Kind::bytes, Kind::string}) {
    if (name_of(kind) == name) return kind;
  }
  return std::nullopt;
}

std::string qualify(std::string_view name, std::string_view space) {
  if (name.starts_with('.')) return std::string(name.substr(1));
  return name.contains('.') || space.empty() ? std::string(name) : fmt::format("{}.{}", space, name);
}

std::string_view namespace_of(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : name.substr(0, dot);
}

class Parser {
 public:
  explicit Parser(std::deque<Node>& nodes) : nodes_(nodes) {}

  const Node* parse_all(const SchemaText& text) {
    const Node* root = parse_text(text, 0);
    defaults_.encode_all();
    return root;
  }

 private:
  /// What surrounds a type.
  struct Scope {
    std::string_view space;
    std::size_t depth = 0;
  };

  const Node* parse_text(const SchemaText& text, std::size_t depth) {
    if (depth > limits::binary_depth)
      fail(fmt::format("its references go deeper than the limit of {}", limits::binary_depth));
    for (const SchemaText::Reference& reference : text.references) {
      if (reference.schema && texts_.insert(reference.schema->text).second)
        parse_text(*reference.schema, depth + 1);
    }
    if (text.text.size() > limits::schema_bytes)
      fail("it is larger than the limit of " + describe_bytes(limits::schema_bytes));
    json::Parser& parser = parsers_.emplace_back();
    const std::optional<json::Value> value = parser.parse(text.text);
    if (!value) {
      const json::SyntaxError error = parser.error();
      const auto line = 1 + std::ranges::count(std::string_view(text.text).substr(0, error.offset), '\n');
      fail(fmt::format("it is not JSON: line {}: {}", line, error.message));
    }
    own_names_.clear();
    return parse_type(*value, {});
  }

  const Node* parse_type(json::Value value, Scope scope) {
    if (value.is(json::Kind::string)) {
      const std::optional<Kind> primitive = find_primitive(value.text());
      return primitive ? &add(*primitive) : look_up(value.text(), scope);
    }
    if (value.is(json::Kind::array)) return parse_union(value, scope);
    if (!value.is(json::Kind::object)) fail("expected a type, found " + json::describe(value));

    const json::Value type = require(value, "type", "a type");
    if (!type.is(json::Kind::string)) return parse_type(type, scope);
    const std::string_view name = type.text();
    if (const std::optional<Kind> primitive = find_primitive(name)) {
      Node& node = add(*primitive);
      mark_logical_type(node, value);
      return &node;
    }
    if (name == "record" || name == "error") return parse_record(value, deeper(scope));
    if (name == "enum") return parse_enum(value, scope);
    if (name == "fixed") return parse_fixed(value, scope);
    if (name != "array" && name != "map") return look_up(name, scope);
    const bool is_map = name == "map";
    Node& node = add(is_map ? Kind::map : Kind::array);
    node.item =
        parse_type(require(value, is_map ? "values" : "items", is_map ? "a map" : "an array"), deeper(scope));
    return &node;
  }

  const Node* parse_union(json::Value value, Scope scope) {
    Node& node = add(Kind::choice);
    std::set<std::string_view> seen;
    for (const json::Value element : value.elements()) {
      const Node* branch = parse_type(element, scope);
      if (branch->is(Kind::choice)) fail("a union cannot hold a union");
      if (!seen.insert(branch->name.empty() ? name_of(branch->kind) : branch->name).second) {
        fail(fmt::format("a union holds {} twice", branch->describe()));
      }
      node.branches.push_back(branch);
    }
    return &node;
  }

  const Node* parse_record(json::Value object, Scope scope) {
    Node& node = define(Kind::record, object, scope);
    scope.space = namespace_of(node.name);
    node.is_map_entry = node.name == "io.confluent.connect.avro.MapEntry" ||
                        text_of(object, "connect.internal.type") == "MapEntry";
    const json::Value fields = require_array(object, "fields", node.describe());
    if (fields.size() > limits::struct_fields) {
      fail(fmt::format("{} has more fields than the limit of {}", node.describe(),
                       with_commas(limits::struct_fields)));
    }
    node.fields.reserve(fields.size());  // defaults_ points at them
    for (const json::Value field : fields.elements()) parse_field(node, field, scope);
    node.takes_bytes = std::ranges::any_of(node.fields, &Node::takes_bytes, &Member::type);
    return &node;
  }

  void parse_field(Node& record, json::Value object, Scope scope) {
    const std::optional<std::string_view> name =
        object.is(json::Kind::object) ? text_of(object, "name") : std::nullopt;
    if (!name) fail(fmt::format("a field of {} needs a \"name\"", record.describe()));
    add_member_name(record, *name);
    Member& member = record.fields.emplace_back(Member{.name = std::string(*name)});
    const std::string outer =
        std::exchange(place_, fmt::format(" at field {} of {}", quote(*name), quote(record.name)));
    member.aliases = parse_aliases(object, "");
    member.type = parse_type(require(object, "type", "a field"), scope);
    if (const std::optional<json::Value> value = object.find("default")) defaults_.add(member, *value);
    place_ = outer;
  }

  const Node* parse_enum(json::Value object, Scope scope) {
    Node& node = define(Kind::enumeration, object, scope);
    for (const json::Value symbol : require_array(object, "symbols", node.describe()).elements()) {
      if (!symbol.is(json::Kind::string)) fail("expected a symbol, found " + json::describe(symbol));
      add_member_name(node, symbol.text());
      node.symbols.emplace_back(symbol.text());
    }
    if (const std::optional<std::string_view> symbol = text_of(object, "default")) {
      node.default_symbol = node.position_of(*symbol);
      if (!node.default_symbol)
        fail(fmt::format("the default {} is not a symbol of {}", quote(*symbol), node.describe()));
    }
    return &node;
  }

  const Node* parse_fixed(json::Value object, Scope scope) {
    Node& node = define(Kind::fixed, object, scope);
    node.size = integer_of(object, "size").value_or(-1);
    if (node.size < 0 || std::cmp_greater(node.size, limits::record_bytes)) {
      fail(fmt::format("{} needs a \"size\" from 0 to {}", node.describe(),
                       with_commas(limits::record_bytes)));
    }
    node.takes_bytes = node.size > 0;
    mark_logical_type(node, object);
    return &node;
  }

  std::vector<std::string> parse_aliases(json::Value object, std::string_view space) const {
    std::vector<std::string> aliases;
    if (!object.find("aliases")) return aliases;
    for (const json::Value alias : require_array(object, "aliases", "it").elements()) {
      if (!alias.is(json::Kind::string)) fail("expected an alias, found " + json::describe(alias));
      aliases.push_back(qualify(alias.text(), space));
    }
    return aliases;
  }

  Node& add(Kind kind) {
    if (nodes_.size() == max_types) fail("it has more types than the limit of " + with_commas(max_types));
    return nodes_.emplace_back(Node{.kind = kind, .takes_bytes = kind != Kind::null});
  }

  Node& define(Kind kind, json::Value object, Scope scope) {
    const std::optional<std::string_view> name = text_of(object, "name");
    if (!name) fail(fmt::format("each {} needs a \"name\"", name_of(kind)));
    check_name(short_name(*name));
    Node& node = add(kind);
    node.name = qualify(*name, text_of(object, "namespace").value_or(scope.space));
    check_length(node.name);
    node.aliases = parse_aliases(object, namespace_of(node.name));
    if (find_primitive(node.name)) fail(fmt::format("{} is the name of a primitive type", quote(node.name)));
    // Texts that refer to one another may each spell out a type that they share.
    if (!own_names_.insert(node.name).second) fail(fmt::format("{} is defined twice", quote(node.name)));
    named_[node.name] = &node;
    return node;
  }

  void add_member_name(Node& node, std::string_view name) const {
    check_name(name);
    if (!node.positions.emplace(name, node.positions.size()).second) {
      fail(fmt::format("{} has {} twice", node.describe(), quote(name)));
    }
  }

  void check_name(std::string_view name) const {
    check_length(name);
    if (!is_valid_name(name)) {
      fail(fmt::format("{} is not a valid name", quote(name)),
           "a name has letters, digits and _, and does not start with a digit");
    }
  }

  /// Names are copied wherever their type is used.
  void check_length(std::string_view name) const {
    if (name.size() > max_name_bytes)
      fail(fmt::format("the name {} is longer than the limit of {}", quote(name),
                       describe_bytes(max_name_bytes)));
  }

  [[nodiscard]] const Node* look_up(std::string_view name, Scope scope) const {
    for (const std::string& full : {qualify(name, scope.space), std::string(name)}) {
      if (const auto found = named_.find(full); found != named_.end()) return found->second;
    }
    std::vector<std::string> known = {"boolean", "int", "long", "float", "double", "bytes", "string"};
    for (const auto& entry : named_) known.push_back(entry.first);
    fail("unknown type " + quote(name), suggest(name, known));
  }

  [[nodiscard]] Scope deeper(Scope scope) const {
    if (++scope.depth > limits::binary_depth)
      fail(fmt::format("it is nested deeper than the limit of {} levels", limits::binary_depth));
    return scope;
  }

  [[nodiscard]] json::Value require(json::Value object, std::string_view name, std::string_view owner) const {
    const std::optional<json::Value> value = object.find(name);
    if (!value) fail(fmt::format("{} needs \"{}\"", owner, name));
    return *value;
  }

  [[nodiscard]] json::Value require_array(json::Value object, std::string_view name,
                                          std::string_view owner) const {
    const json::Value value = require(object, name, owner);
    if (!value.is(json::Kind::array))
      fail(fmt::format("\"{}\" must be an array, not {}", name, json::describe(value)));
    return value;
  }

  [[noreturn]] void fail(const std::string& cause, std::string hint = {}) const {
    throw UsageError(fmt::format("the Avro schema is not valid{}: {}", place_, cause), std::move(hint));
  }

  std::deque<Node>& nodes_;
  std::deque<json::Parser> parsers_;
  std::set<std::string_view> texts_;
  std::map<std::string, const Node*> named_;
  std::set<std::string_view> own_names_;  // defined by the text in hand
  Defaults defaults_;
  std::string place_;
};

}  // namespace

DocumentPtr parse_document(const SchemaText& text) {
  const auto document = std::make_shared<Document>();
  document->text = text;
  document->root = Parser(document->nodes).parse_all(text);
  return document;
}

}  // namespace weir::formats::avro
