#include "functions/catalog.hpp"

#include <array>
#include <map>
#include <vector>

#include "base/text.hpp"
#include "functions/aggregates/definition.hpp"
#include "functions/extras.hpp"
#include "functions/families.hpp"
#include "functions/overloads.hpp"

namespace weir::functions {
namespace {

/// In the order of the reference page.
constexpr std::array family_makers = {
    &string_functions,        //
    &mask_functions,          //
    &byte_functions,          //
    &regexp_functions,        //
    &url_functions,           //
    &json_functions,          //
    &time_functions,          //
    &null_functions,          //
    &number_functions,        //
    &mathematical_functions,  //
    &choice_functions,        //
    &array_functions,         //
    &map_functions,           //
    &lambda_functions,        //
    &table_functions,         //
};

expr::ExpressionPtr refuse_aggregate(expr::Call& call) {
  const std::string name = to_upper(call.syntax().text);
  const bool compares = (name == "MAX" || name == "MIN") && call.size() > 1;
  throw ScriptError(call.syntax().span, name + " is an aggregate function, and cannot be used here",
                    compares ? "GREATEST and LEAST compare the values of one row"
                             : "it belongs in the SELECT list or HAVING of a query with GROUP BY, and not "
                               "inside another aggregate function");
}

/// Aggregates as bind() knows them: by their names and signatures.
std::vector<Function> aggregate_stand_ins() {
  std::vector<Function> functions;
  functions.reserve(aggregate_functions().size());
  for (const AggregateFunction& aggregate : aggregate_functions()) {
    functions.push_back({.name = aggregate.name, .summary = aggregate.summary, .binder = refuse_aggregate});
    for (const std::string_view signature : aggregate.signatures)
      functions.back().overloads.push_back({.signature = signature});
  }
  return functions;
}

const std::map<std::string_view, const Function*>& by_name() {
  static const std::vector<Function> aggregates = aggregate_stand_ins();
  static const auto index = [] {
    std::map<std::string_view, const Function*> functions;
    for (const Function& function : aggregates) functions.emplace(function.name, &function);
    for (const Family& family : families()) {
      for (const Function& function : family.functions) functions.emplace(function.name, &function);
    }
    return functions;
  }();
  return index;
}

[[noreturn]] void throw_unknown(const sql::Expr& call, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [known, function] : by_name()) names.emplace_back(known);
  for (const Extra& extra : extras_in_scope()) names.emplace_back(extra.function.name);
  const std::string hint = suggest(name, names);
  throw ScriptError(call.span, "unknown function " + quote(call.text),
                    hint.empty() ? "docs/functions.md lists every function" : hint);
}

}  // namespace

std::span<const Family> families() {
  static const auto all = [] {
    std::vector<Family> made;
    made.reserve(family_makers.size());
    for (const auto make : family_makers) made.push_back(make());
    return made;
  }();
  return all;
}

const Function* find(std::string_view name) {
  if (const Extra* extra = find_extra(name)) return &extra->function;
  const auto found = by_name().find(name);
  return found == by_name().end() ? nullptr : found->second;
}

expr::ExpressionPtr bind(expr::Call& call) {
  const std::string name = to_upper(call.syntax().text);
  if (const Extra* extra = find_extra(name)) return extra->bind ? extra->bind(call) : refuse_aggregate(call);
  const Function* function = find(name);
  if (function == nullptr) throw_unknown(call.syntax(), name);
  if (function->binder != nullptr) return function->binder(call);
  return make_call(resolve(call), function->is_volatile);
}

}  // namespace weir::functions
