#include "plan/pseudo_columns.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir::plan {
namespace {

using Read = Value (*)(const Row& row);

Value text_or_null(const Bytes& bytes) { return bytes ? Value::of_text(*bytes) : Value(); }

struct Pseudo {
  std::string_view name;
  TypeKind kind;
  Read read;
  /// Those that ksqlDB lacks are not, since its scripts may use their names.
  bool is_reserved = true;
  bool needs_window = false;
};

constexpr auto all_pseudo = std::to_array<Pseudo>({
    {"ROWTIME", TypeKind::bigint, [](const Row& row) { return Value::of_integer(row.timestamp); }},
    {"ROWPARTITION", TypeKind::integer,
     [](const Row& row) { return Value::of_integer(row.origin->partition); }},
    {"ROWOFFSET", TypeKind::bigint, [](const Row& row) { return Value::of_integer(row.origin->offset); }},
    {.name = "ROWVALUE",
     .kind = TypeKind::bytes,
     .read = [](const Row& row) { return text_or_null(row.origin->value); },
     .is_reserved = false},
    {.name = "ROWTOPIC",
     .kind = TypeKind::string,
     .read = [](const Row& row) { return Value::of_text(row.origin->topic); },
     .is_reserved = false},
    {.name = "WINDOWSTART",
     .kind = TypeKind::bigint,
     .read = [](const Row& row) { return row.window ? Value::of_integer(row.window->start) : Value(); },
     .needs_window = true},
    {.name = "WINDOWEND",
     .kind = TypeKind::bigint,
     .read = [](const Row& row) { return row.window ? Value::of_integer(row.window->end) : Value(); },
     .needs_window = true},
});

class PseudoColumn final : public expr::Expression {
 public:
  explicit PseudoColumn(const Pseudo& pseudo) : Expression(Type(pseudo.kind)), read_(pseudo.read) {}
  Value evaluate(expr::Frame& frame) const override { return read_(*frame.row); }
  [[nodiscard]] bool is(const Pseudo& pseudo) const { return read_ == pseudo.read; }

 private:
  Read read_;
};

class LastHeader final : public expr::Expression {
 public:
  explicit LastHeader(std::string name) : Expression(Type(TypeKind::bytes)), name_(std::move(name)) {}

  Value evaluate(expr::Frame& frame) const override {
    for (const Header& header : std::views::reverse(frame.row->origin->headers)) {
      if (header.name == name_) return text_or_null(header.value);
    }
    return {};
  }

 private:
  std::string name_;
};

class AllHeaders final : public expr::Expression {
 public:
  using Expression::Expression;

  Value evaluate(expr::Frame& frame) const override {
    const std::span<const Header> headers = frame.row->origin->headers;
    const std::span<Value> items = frame.arena.array<Value>(headers.size());
    for (std::size_t i = 0; i < headers.size(); ++i) {
      const std::string_view name = headers[i].name;
      const std::span<Value> fields = frame.arena.array<Value>(2);
      fields[0] = Value::of_text(utf8::is_valid(name) ? name : frame.arena.copy(printable(name)));
      fields[1] = text_or_null(headers[i].value);
      items[i] = Value::of_items(fields);
    }
    return Value::of_items(items);
  }
};

}  // namespace

std::vector<Field> pseudo_columns(bool is_windowed) {
  std::vector<Field> fields;
  for (const Pseudo& pseudo : all_pseudo) {
    if (is_windowed || !pseudo.needs_window)
      fields.push_back({.name = std::string(pseudo.name), .type = Type(pseudo.kind)});
  }
  return fields;
}

bool is_pseudo_column(std::string_view name) {
  return std::ranges::contains(all_pseudo, name, &Pseudo::name);
}

bool is_window_bound(std::string_view name) {
  const auto* pseudo = std::ranges::find(all_pseudo, name, &Pseudo::name);
  return pseudo != all_pseudo.end() && pseudo->needs_window;
}

expr::ExpressionPtr read_pseudo_column(const Field& field) {
  return std::make_unique<PseudoColumn>(*std::ranges::find(all_pseudo, field.name, &Pseudo::name));
}

expr::ExpressionPtr read_header_column(const HeaderColumn& column) {
  if (column.name) return std::make_unique<LastHeader>(*column.name);
  return std::make_unique<AllHeaders>(column.field.type);
}

bool reads_row_time(const expr::Expression& expression) {
  const auto* column = dynamic_cast<const PseudoColumn*>(&expression);
  return column != nullptr && column->is(*std::ranges::find(all_pseudo, "ROWTIME", &Pseudo::name));
}

Type headers_type() {
  return Type::array(Type::structure(
      {{.name = "KEY", .type = Type(TypeKind::string)}, {.name = "VALUE", .type = Type(TypeKind::bytes)}}));
}

bool is_reserved_column(std::string_view name) {
  const auto* pseudo = std::ranges::find(all_pseudo, name, &Pseudo::name);
  return pseudo != all_pseudo.end() && pseudo->is_reserved;
}

void require_unreserved(const std::string& column, Span span) {
  if (!is_reserved_column(column)) return;
  throw ScriptError(span, column + " is a reserved column name", "give the column another name");
}

}  // namespace weir::plan
