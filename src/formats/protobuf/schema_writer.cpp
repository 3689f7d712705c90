#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/protobuf/protobuf.hpp"

namespace weir::formats::protobuf {
namespace {

/// libprotobuf's parser goes no deeper.
constexpr std::size_t max_nesting = 31;

bool is_identifier(std::string_view name) {
  const auto allowed = [](char c) { return to_upper(c) != to_lower(c) || is_digit(c) || c == '_'; };
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, allowed);
}

void check_full_name(std::string_view full_name) {
  for (std::size_t start = 0; start <= full_name.size();) {
    const std::size_t end = std::min(full_name.find('.', start), full_name.size());
    if (!is_identifier(full_name.substr(start, end - start)))
      throw UsageError(fmt::format("{} cannot be the name of a Protobuf message", quote(full_name)));
    start = end + 1;
  }
}

/// Writes what Kafka Connect's converter, and so ksqlDB, makes of columns.
class SchemaWriter {
 public:
  explicit SchemaWriter(ProtobufNulls nulls) : nulls_(nulls) {}

  std::string file(std::string_view full_name, std::span<const Field> columns) {
    if (!full_name.empty()) check_full_name(full_name);
    const std::size_t dot = full_name.rfind('.');
    root_name_ = full_name.empty() ? next_name({}) : std::string(full_name.substr(dot + 1));
    const std::string root = message(root_name_, columns, 0, /*is_entry=*/false);

    std::string text = "syntax = \"proto3\";\n";
    if (dot != std::string_view::npos) text += fmt::format("package {};\n", full_name.substr(0, dot));
    if (!imports_.empty()) text += '\n';
    for (const std::string_view path : imports_) text += fmt::format("import \"{}\";\n", path);
    return text + '\n' + root;
  }

 private:
  std::string message(const std::string& name, std::span<const Field> fields, std::size_t depth,
                      bool is_entry) {
    if (depth >= max_nesting) refuse(fmt::format("it nests more than {} messages deep", max_nesting));
    const std::string indent(2 * depth, ' ');
    std::string text = fmt::format("{}message {} {{\n", indent, name);
    std::string nested;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string& field = fields[i].written_name();
      if (depth == 0) column_ = field;
      if (!is_identifier(field))
        refuse(fmt::format("the name {} is not of letters, digits and underscores, or starts with a digit",
                           quote(field)));
      const Type& type = fields[i].type;
      const Type& element = type.is(TypeKind::array) ? type.element() : type;
      const std::string_view label = label_of(type, is_entry && i == 0);
      const std::string type_name =
          element.is_nested() ? declare(element, fields, depth + 1, nested) : std::string(scalar(element));
      text += fmt::format("{}  {}{} {} = {}{};\n", indent, label, type_name, field, i + 1, options(element));
    }
    return fmt::format("{}{}{}{}}}\n", text, nested.empty() ? "" : "\n", nested, indent);
  }

  [[nodiscard]] std::string_view label_of(const Type& type, bool is_key) const {
    const auto is_list = [](const Type& t) { return t.is(TypeKind::array) || t.is(TypeKind::map); };
    if (type.is(TypeKind::array) && is_list(type.element()))
      refuse("an ARRAY cannot hold an ARRAY or a MAP", "put the inner one in a STRUCT");
    if (is_key && type.is_nested()) refuse("the key of a MAP cannot be nested");
    if (is_list(type)) return "repeated ";
    return nulls_ == ProtobufNulls::optional && !is_key ? "optional " : "";
  }

  /// Appends the message for a STRUCT or a MAP's entry, and gives its name.
  std::string declare(const Type& type, std::span<const Field> neighbours, std::size_t depth,
                      std::string& out) {
    std::string name = next_name(neighbours);
    if (type.is(TypeKind::structure)) {
      out += message(name, type.fields(), depth, /*is_entry=*/false);
      return name;
    }
    name += "Entry";
    const Type entry =
        Type::structure({{.name = "key", .type = type.key()}, {.name = "value", .type = type.element()}});
    out += message(name, entry.fields(), depth, /*is_entry=*/true);
    return name;
  }

  std::string next_name(std::span<const Field> neighbours) {
    while (true) {
      std::string name = fmt::format("ConnectDefault{}", ++names_);
      const auto clashes = [&](const Field& field) {
        return field.written_name() == name || field.written_name() == name + "Entry";
      };
      if (name != root_name_ && std::ranges::none_of(neighbours, clashes)) return name;
    }
  }

  std::string_view scalar(const Type& type) {
    switch (type.kind()) {
      case TypeKind::boolean: return wrappable("bool", "google.protobuf.BoolValue");
      case TypeKind::integer: return wrappable("int32", "google.protobuf.Int32Value");
      case TypeKind::bigint: return wrappable("int64", "google.protobuf.Int64Value");
      case TypeKind::double_precision: return wrappable("double", "google.protobuf.DoubleValue");
      case TypeKind::string: return wrappable("string", "google.protobuf.StringValue");
      case TypeKind::bytes: return wrappable("bytes", "google.protobuf.BytesValue");
      case TypeKind::decimal: return imported("confluent.type.Decimal", "confluent/type/decimal.proto");
      case TypeKind::date: return imported("google.type.Date", "google/type/date.proto");
      case TypeKind::time: return imported("google.type.TimeOfDay", "google/type/timeofday.proto");
      case TypeKind::timestamp:
        return imported("google.protobuf.Timestamp", "google/protobuf/timestamp.proto");
      default: refuse("it has no type", "cast the NULL to one");
    }
  }

  std::string_view wrappable(std::string_view plain, std::string_view wrapper) {
    return nulls_ == ProtobufNulls::wrapper ? imported(wrapper, "google/protobuf/wrappers.proto") : plain;
  }

  std::string_view imported(std::string_view name, std::string_view path) {
    imports_.insert(path);
    return name;
  }

  std::string options(const Type& type) {
    if (!type.is(TypeKind::decimal)) return "";
    imports_.insert("confluent/meta.proto");
    return fmt::format(R"( [(confluent.field_meta) = {{ params: [)"
                       R"({{ key: "precision", value: "{}" }}, {{ key: "scale", value: "{}" }}] }}])",
                       type.precision(), type.scale());
  }

  [[noreturn]] void refuse(std::string_view reason, const std::string& hint = {}) const {
    throw UsageError(fmt::format("Protobuf cannot hold the column {}: {}", quote(column_), reason), hint);
  }

  ProtobufNulls nulls_;
  std::set<std::string_view> imports_;
  std::string root_name_;
  std::string column_;
  int names_ = 0;
};

}  // namespace

SchemaPtr schema_for(const Layout& layout) {
  const Type root = layout.root_type();
  if (!root.is(TypeKind::structure))
    throw UsageError(fmt::format("Protobuf cannot hold a bare {}, only a message", root.to_string()));
  SchemaText text{.language = Language::protobuf};
  text.text = SchemaWriter(layout.protobuf_nulls).file(layout.full_name, root.fields());
  return parse(text);
}

}  // namespace weir::formats::protobuf
