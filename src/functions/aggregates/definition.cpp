#include "functions/aggregates/definition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "functions/extras.hpp"
#include "functions/overloads.hpp"

namespace weir::functions {
namespace {

const AggregateFunction* find_aggregate(std::string_view name) {
  const std::span<const AggregateFunction> all = aggregate_functions();
  const auto found = std::ranges::find(all, name, &AggregateFunction::name);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

AggregateCall::AggregateCall(const expr::Call& call, const AggregateSettings& settings)
    : call_(call), settings_(settings) {
  arguments_.reserve(call.size());
  for (std::size_t i = 0; i < call.size(); ++i) arguments_.push_back(call.argument(i));
}

void AggregateCall::refuse(std::string hint) const { functions::refuse(call_, arguments_, std::move(hint)); }

void AggregateCall::require_size(std::size_t least, std::size_t most) const {
  if (size() >= least && size() <= most) return;
  const std::string name = to_upper(call_.syntax().text);
  const bool compares = (name == "MAX" || name == "MIN") && size() > 1;
  refuse(compares ? "GREATEST and LEAST compare the values of one row" : "");
}

Type AggregateCall::any_type(std::size_t position) const {
  if (is(position, TypeKind::null)) refuse("give NULL a type, as in CAST(NULL AS INT)");
  return arguments_[position].type();
}

Type AggregateCall::type_among(std::size_t position, std::initializer_list<TypeKind> kinds) const {
  Type type = any_type(position);
  if (std::ranges::contains(kinds, type.kind())) return type;
  std::string names;
  for (const TypeKind& kind : kinds) {
    if (!names.empty()) names += &kind + 1 == kinds.end() ? " or " : ", ";
    names += kind == TypeKind::decimal ? "DECIMAL" : Type(kind).to_string();
  }
  refuse(fmt::format("argument {} must be {}", position + 1, names));
}

void AggregateCall::convert(std::size_t position, TypeKind kind) {
  if (!is(position, kind)) expr::convert(arguments_[position], Type(kind));
}

Value AggregateCall::constant(std::size_t position, TypeKind kind) const {
  const expr::Operand& argument = arguments_[position];
  if (!argument.is(kind)) refuse();
  const std::optional<Value> value = argument.code->constant();
  if (value && !value->is_null()) return *value;
  throw ScriptError(argument.span(),
                    fmt::format("argument {} of {} must be a constant, such as {}", position + 1,
                                to_upper(call_.syntax().text), kind == TypeKind::boolean ? "FALSE" : "3"));
}

std::size_t AggregateCall::item_count(std::size_t position) const {
  const std::int64_t count = constant(position, TypeKind::integer).as_integer();
  if (count >= 1 && std::cmp_less_equal(count, limits::aggregate_items)) return count;
  throw ScriptError(arguments_[position].span(),
                    fmt::format("{} keeps from 1 to {} values, not {}", to_upper(call_.syntax().text),
                                with_commas(limits::aggregate_items), count));
}

bool AggregateCall::flag(std::size_t position) const {
  return constant(position, TypeKind::boolean).as_boolean();
}

std::vector<expr::ExpressionPtr> AggregateCall::take_arguments(std::size_t count) {
  std::vector<expr::ExpressionPtr> taken;
  taken.reserve(count);
  for (std::size_t i = 0; i < count; ++i) taken.push_back(std::move(arguments_[i].code));
  return taken;
}

std::span<const AggregateFunction> aggregate_functions() {
  static const auto all = [] {
    std::vector<AggregateFunction> functions;
    for (const auto make : {total_aggregates, distinct_count_aggregates, collecting_aggregates,
                            ranking_aggregates, offset_aggregates}) {
      std::ranges::move(make(), std::back_inserter(functions));
    }
    std::ranges::sort(functions, {}, &AggregateFunction::name);
    return functions;
  }();
  return all;
}

bool is_aggregate(std::string_view name) {
  const Extra* extra = find_extra(name);
  return extra != nullptr ? extra->bind_aggregate != nullptr : find_aggregate(name) != nullptr;
}

BoundAggregate bind_aggregate(expr::Call& call, const AggregateSettings& settings) {
  const std::string name = to_upper(call.syntax().text);
  if (const Extra* extra = find_extra(name); extra != nullptr && extra->bind_aggregate)
    return extra->bind_aggregate(call);
  const AggregateFunction* function = find_aggregate(name);
  if (function == nullptr)
    throw ScriptError(call.syntax().span, quote(call.syntax().text) + " is not an aggregate function");
  AggregateCall compiled(call, settings);
  return function->bind(compiled);
}

Value fail_damaged(Frame& frame) {
  return frame.fail("the stored state of an aggregate function is damaged");
}

bool has_read_all(const packed::Reader& reader, Frame& frame) {
  if (reader.is_sound() && reader.rest().empty()) return true;
  fail_damaged(frame);
  return false;
}

void check_state_size(std::size_t bytes, Frame& frame) {
  if (bytes <= limits::aggregate_state_bytes) return;
  frame.fail("an aggregate function would keep more than the limit of " +
             describe_bytes(limits::aggregate_state_bytes) + " for one group");
}

}  // namespace weir::functions
