#include "plan/bind_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "expr/compiler.hpp"
#include "expr/value_text.hpp"
#include "functions/catalog.hpp"
#include "plan/assignment.hpp"
#include "plan/writing.hpp"
#include "types/decimal.hpp"

namespace weir::plan {
namespace {

/// What a tuple may fill: the columns that are written, and last ROWTIME.
std::vector<Field> slots_of(const Stream& stream) {
  std::vector<Field> slots = written_columns(stream);
  slots.push_back({.name = "ROWTIME", .type = Type(TypeKind::bigint)});
  return slots;
}

[[noreturn]] void refuse_header(const Field& column, Span span) {
  throw ScriptError(span,
                    fmt::format("the header column {} cannot be inserted into", spell_name(column.name)),
                    "list the other columns after the stream's name");
}

/// The slot that each value of a tuple goes to.
std::vector<std::size_t> find_targets(const sql::InsertValues& statement, const Stream& stream,
                                      const std::vector<Field>& slots) {
  std::vector<std::size_t> targets;
  if (statement.columns.empty()) {
    if (!stream.headers.empty()) refuse_header(stream.headers.front().field, statement.target.span);
    targets.resize(slots.size() - 1);
    std::ranges::iota(targets, 0);
  }
  for (const sql::Name& name : statement.columns) {
    for (const HeaderColumn& header : stream.headers) {
      if (header.field.name == name.text) refuse_header(header.field, name.span);
    }
    const std::size_t slot = std::ranges::find(slots, name.text, &Field::name) - slots.begin();
    if (slot == slots.size()) {
      std::vector<std::string> names;
      names.reserve(slots.size());
      for (const Field& known : slots) names.push_back(known.name);
      throw ScriptError(name.span,
                        fmt::format("no column {} in {}", spell_name(name.text), spell_name(stream.name)),
                        suggest(name.text, names));
    }
    if (std::ranges::contains(targets, slot))
      throw ScriptError(name.span, fmt::format("the column {} is listed twice", spell_name(name.text)));
    targets.push_back(slot);
  }
  return targets;
}

/// Whether it is a decimal like 1.500, which the type holds once it has lost zeros at its end.
bool fits_without_zeros(const expr::Expression& value, const Type& type) {
  const auto number = value.constant();
  return type.is(TypeKind::decimal) && value.type().is(TypeKind::decimal) && number && !number->is_null() &&
         number->as_decimal().fitted(type.precision(), type.scale(), Rounding::refuse).has_value();
}

expr::Labelled compile_value(const sql::Expr& written, const Field& slot, const Catalog& catalog) {
  expr::Environment environment;
  environment.column = [](const sql::Expr& reference) -> expr::ExpressionPtr {
    throw ScriptError(reference.span, "VALUES cannot read a column", "text takes single quotes");
  };
  environment.function = [](expr::Call& call) {
    const functions::Function* function = functions::find(call.syntax().text);
    if (function != nullptr && function->is_table)
      throw ScriptError(call.syntax().span,
                        call.syntax().text + " makes rows, so it belongs in a SELECT list");
    return functions::bind(call);
  };
  expr::Labelled value{.code = expr::compile(written, environment), .label = catalog.excerpt(written.span)};
  if (!is_assignable(value.code->type(), slot.type) && !fits_without_zeros(*value.code, slot.type)) {
    throw ScriptError(written.span,
                      fmt::format("the column {} is {}, and this is {}", spell_name(slot.name),
                                  slot.type.to_string(), value.code->type().to_string()),
                      fmt::format("write CAST(... AS {})", slot.type.to_string()));
  }
  convert(value, slot.type, written.span);

  // A value that fails now would fail in every run.
  Arena arena;
  expr::Frame frame{.arena = arena};
  const Value result = value.code->evaluate(frame);
  if (frame.failure || frame.tolerated)
    throw ScriptError(written.span, frame.failure ? *frame.failure : *frame.tolerated);
  if (slot.name == "ROWTIME" && !result.is_null() && result.as_integer() < 0)
    throw ScriptError(written.span, "ROWTIME cannot be before 1970", "it counts milliseconds from then");
  return value;
}

/// A constant is known by its value, and anything else, such as UUID(), by how it is written.
std::string identity_of(const expr::Labelled& value, const sql::Expr& written, const Script& script) {
  const std::optional<Value> constant = value.code->constant();
  if (!constant) return script.text.substr(written.span.begin, written.span.end - written.span.begin);
  if (constant->is_null()) return "NULL";
  std::string text;
  expr::append_text(text, *constant, value.code->type());
  // As text, a time has no fraction.
  if (value.code->type().is(TypeKind::time)) text = std::to_string(constant->as_integer());
  return fmt::format("{:?}", text);
}

Literals::Tuple bind_tuple(const sql::InsertValues::Tuple& tuple, const std::vector<Field>& slots,
                           const std::vector<std::size_t>& targets, const Catalog& catalog) {
  if (tuple.values.size() != targets.size()) {
    throw ScriptError(tuple.span,
                      fmt::format("this row has {} for {}", count_of(tuple.values.size(), "value"),
                                  count_of(targets.size(), "column")),
                      "without a list of columns, give the key columns and then the value columns");
  }
  Literals::Tuple row;
  for (const Field& slot : slots)
    row.values.columns.push_back({.code = expr::make_constant(Value(), slot.type)});
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Field& slot = slots[targets[i]];
    row.values.columns[targets[i]] = compile_value(tuple.values[i], slot, catalog);
    parts.push_back(
        fmt::format("{} = {}", spell_name(slot.name),
                    identity_of(row.values.columns[targets[i]], tuple.values[i], catalog.script())));
  }
  if (std::ranges::contains(targets, slots.size() - 1)) row.rowtime = std::move(row.values.columns.back());
  row.values.columns.pop_back();
  std::ranges::sort(parts);
  row.identity = fmt::to_string(fmt::join(parts, ", "));
  row.text = catalog.script().text.substr(tuple.span.begin, tuple.span.end - tuple.span.begin);
  return row;
}

void require_primary_key(const Stream& table, const Literals::Tuple& row, Span span) {
  for (std::size_t part = 0; part < table.key.columns.size(); ++part) {
    const std::optional<Value> given = row.values.columns[part].code->constant();
    if (!given || !given->is_null()) continue;
    throw ScriptError(span,
                      fmt::format("this row has no value for the PRIMARY KEY column {}",
                                  spell_name(table.key.columns[part].name)),
                      "every row of a table has a key");
  }
}

}  // namespace

void bind_values(const sql::InsertValues& statement, Catalog& catalog) {
  Plan& plan = catalog.plan();
  const std::size_t position = catalog.resolve_stream(statement.target);
  Stream& stream = plan.streams[position];
  open_for_writing(stream, statement.target.span);
  if (stream.window) {
    throw ScriptError(
        statement.target.span,
        fmt::format("VALUES cannot be inserted into a windowed {}", kind_name(stream.table.has_value())),
        "its keys need a window, which only a query has");
  }
  const std::vector<Field> slots = slots_of(stream);
  const std::vector<std::size_t> targets = find_targets(statement, stream, slots);

  // Statements that follow one another into one stream share a step, and all keep their order.
  if (plan.literals.empty() || plan.literals.back().stream != position)
    plan.literals.push_back({.stream = position});
  for (const sql::InsertValues::Tuple& tuple : statement.rows) {
    catalog.count_columns(slots.size(), tuple.span);
    plan.literals.back().rows.push_back(bind_tuple(tuple, slots, targets, catalog));
    if (stream.table) require_primary_key(stream, plan.literals.back().rows.back(), tuple.span);
  }
}

}  // namespace weir::plan
