#include "functions/overloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "expr/coercion.hpp"
#include "functions/catalog.hpp"
#include "functions/signature.hpp"

namespace weir::functions {
namespace {

using expr::Operand;
using Form = TypePattern::Form;

constexpr auto units = std::to_array<std::pair<std::string_view, std::int64_t>>({
    {"DAY", 86'400'000'000'000},
    {"HOUR", 3'600'000'000'000},
    {"MINUTE", 60'000'000'000},
    {"SECOND", 1'000'000'000},
    {"MILLISECOND", 1'000'000},
    {"MICROSECOND", 1'000},
    {"NANOSECOND", 1},
});

Operand read_unit(const expr::Call& call, std::size_t position) {
  const sql::Expr& syntax = call.syntax().operands[position];
  if (syntax.kind == sql::ExprKind::null_literal) return call.argument(position);
  std::string_view word = syntax.text;
  if (word.ends_with('S')) word.remove_suffix(1);
  for (const auto& [name, nanoseconds] : units) {
    if (syntax.kind != sql::ExprKind::column || syntax.qualifier || word != name) continue;
    return {&syntax, expr::make_constant(Value::of_integer(nanoseconds), Type(TypeKind::bigint))};
  }
  throw ScriptError(
      syntax.span,
      fmt::format("{} does not accept this: it needs a unit of time", printable(call.syntax().text)),
      "write DAYS, HOURS, MINUTES, SECONDS or MILLISECONDS, without quotes");
}

/// How far a value must go to be of another kind. Empty if that takes a CAST.
std::optional<std::size_t> widening(const Type& from, TypeKind to) {
  if (from.is(TypeKind::integer) && to == TypeKind::bigint) return 1;
  if (from.is_numeric() && to == TypeKind::double_precision) return 2;
  if (from.is(TypeKind::string) && to >= TypeKind::date && to <= TypeKind::timestamp) return 3;
  return std::nullopt;
}

/// How a call's arguments fit one signature.
class Fit {
 public:
  /// False if the argument does not fit.
  bool add(const TypePattern& parameter, const Type& argument) {
    if (matches(parameter, argument)) return true;
    const std::optional<std::size_t> distance = widening(argument, parameter.kind);
    cost_ += distance.value_or(0);
    return distance.has_value();
  }

  [[nodiscard]] std::size_t cost() const { return cost_; }
  /// The two types that one variable would have had to be, if that is what did not fit.
  [[nodiscard]] const std::optional<std::pair<Type, Type>>& clash() const { return clash_; }

  /// Whether the arguments say what all of the pattern stands for. A bare NULL says nothing.
  [[nodiscard]] bool settles(const TypePattern& pattern) const {
    if (is_open(pattern)) return bound_.contains(pattern.word);
    return std::ranges::all_of(pattern.parts, [this](const TypePattern& part) { return settles(part); });
  }

  /// What is not settled can only be NULL, so any type serves for it.
  [[nodiscard]] Type type_of(const TypePattern& pattern) const {
    if (is_open(pattern)) {
      if (const auto found = bound_.find(pattern.word); found != bound_.end()) return found->second;
      return pattern.form == Form::variable ? Type(TypeKind::string) : Type::decimal(1, 0);
    }
    std::vector<Field> parts;
    parts.reserve(pattern.parts.size());
    for (const TypePattern& part : pattern.parts) parts.emplace_back(std::string(part.name), type_of(part));
    switch (pattern.kind) {
      case TypeKind::array: return Type::array(parts[0].type);
      case TypeKind::map: return Type::map(parts[0].type, parts[1].type);
      case TypeKind::structure: return Type::structure(std::move(parts));
      default: return Type(pattern.kind);
    }
  }

 private:
  static bool is_open(const TypePattern& pattern) {
    return pattern.form == Form::variable || pattern.kind == TypeKind::decimal;
  }

  bool matches(const TypePattern& pattern, const Type& type) {
    if (type.is(TypeKind::null)) return true;
    if (pattern.form == Form::variable) {
      const Type& earlier = bound_.try_emplace(pattern.word, type).first->second;
      if (earlier != type) clash_.emplace(earlier, type);
      return earlier == type;
    }
    if (!type.is(pattern.kind)) return false;
    if (type.is(TypeKind::decimal)) bound_.try_emplace(pattern.word, type);
    return std::ranges::equal(pattern.parts, type.fields(),
                              [this](const TypePattern& part, const Field& field) {
                                return part.name == field.name && matches(part, field.type);
                              });
  }

  std::map<std::string_view, Type> bound_;
  std::optional<std::pair<Type, Type>> clash_;
  std::size_t cost_ = 0;
};

struct Candidate {
  const Overload* overload;
  Signature signature;
  Fit fit;

  bool accepts(std::span<const Operand> arguments) {
    if (!signature.takes(arguments.size())) return false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!fit.add(signature.parameter(i), arguments[i].type())) return false;
    }
    return true;
  }

  [[nodiscard]] bool has_unit_at(std::size_t position) const {
    return position < signature.parameters.size() && signature.parameters[position].form == Form::unit;
  }
};

void convert_argument(Operand& argument, const TypePattern& parameter, const Fit& fit) {
  if (argument.is(parameter.kind) && !argument.is(TypeKind::null)) return;
  const Type type = fit.type_of(parameter);
  // This refuses a literal that is no time, as a comparison does.
  const Operand subject{argument.syntax, expr::make_constant({}, type)};
  expr::read_text_as_time(subject, argument);
  expr::convert(argument, type);
}

std::string hint_for(std::span<const Candidate> candidates) {
  if (candidates.size() != 1 || !candidates.front().fit.clash()) return {};
  const auto& [first, second] = *candidates.front().fit.clash();
  return fmt::format("it needs one type where it has {0} and {1}; write CAST(... AS {0})", first.to_string(),
                     second.to_string());
}

}  // namespace

void refuse(const expr::Call& call, std::span<const Operand> arguments, std::string hint) {
  const Function& function = *find(to_upper(call.syntax().text));
  std::string given;
  for (const Operand& argument : arguments)
    given += (given.empty() ? "" : ", ") + argument.type().to_string();
  if (arguments.size() < call.size()) given += given.empty() ? "..." : ", ...";
  if (hint.empty()) {
    for (const Overload& overload : function.overloads) {
      const std::string_view parameters = trim(overload.signature.substr(0, overload.signature.rfind("->")));
      hint += fmt::format("{} {}{}", hint.empty() ? "it takes" : " or", function.name, parameters);
    }
  }
  throw ScriptError(call.syntax().span,
                    fmt::format("{} does not accept ({})", function.name, printable(given, 200)),
                    std::move(hint));
}

Resolved resolve(const expr::Call& call) {
  std::vector<Candidate> candidates;
  for (const Overload& overload : find(to_upper(call.syntax().text))->overloads) {
    candidates.emplace_back(&overload, read_signature(overload.signature));
  }
  std::vector<Operand> arguments;
  arguments.reserve(call.size());
  for (std::size_t i = 0; i < call.size(); ++i) {
    const bool is_unit =
        std::ranges::any_of(candidates, [i](const Candidate& c) { return c.has_unit_at(i); });
    arguments.push_back(is_unit ? read_unit(call, i) : call.argument(i));
  }

  const Candidate* best = nullptr;
  for (Candidate& candidate : candidates) {
    if (!candidate.accepts(arguments)) continue;
    if (best == nullptr || candidate.fit.cost() < best->fit.cost()) best = &candidate;
  }
  if (best == nullptr) refuse(call, arguments, hint_for(candidates));
  if (!best->fit.settles(best->signature.result)) {
    refuse(call, arguments, "its result would have no type; give NULL one, as in CAST(NULL AS STRING)");
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    convert_argument(arguments[i], best->signature.parameter(i), best->fit);
  }
  return {best->overload, std::move(arguments), best->fit.type_of(best->signature.result)};
}

}  // namespace weir::functions
