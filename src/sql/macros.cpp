#include "sql/macros.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "sql/lexer.hpp"

namespace weir::sql {

TypeExtent extent_of(const Type& type) {
  constexpr std::size_t bytes_of_a_keyword = 8;
  TypeExtent whole{.bytes = bytes_of_a_keyword, .depth = 1};
  for (const Field& field : type.fields()) {
    const TypeExtent part = extent_of(field.type);
    whole.bytes += field.name.size() + part.bytes;
    whole.depth = std::max(whole.depth, part.depth + 1);
  }
  return whole;
}

Macros::Macros(const Variables& given) {
  for (const auto& [name, value] : given) given_[to_upper(name)] = value;
}

void Macros::define(std::string_view name, std::string value) { defined_[to_upper(name)] = std::move(value); }

void Macros::undefine(std::string_view name) { defined_.erase(to_upper(name)); }

const std::string* Macros::find(std::string_view name) const {
  const std::string key = to_upper(name);
  for (const Variables* variables : {&given_, &defined_}) {
    if (const auto found = variables->find(key); found != variables->end()) return &found->second;
  }
  return nullptr;
}

std::string Macros::expand_quoted(std::string_view text, Span span) {
  return variables_enabled_ ? expand(text, span, false) : std::string(text);
}

std::string Macros::expand_bare(std::string_view text, Span span) {
  if (!variables_enabled_) {
    throw ScriptError(span, "variables are switched off",
                      "write the value here, or remove the SET of 'ksql.variable.substitution.enable'");
  }
  return expand(text, span, true);
}

std::string Macros::expand(std::string_view text, Span span, bool must_be_defined) {
  std::string expanded;
  while (!text.empty()) {
    if (text.starts_with("$${")) {
      expanded += "${";
      text.remove_prefix(3);
      continue;
    }
    const std::size_t size = variable_size(text);
    const std::string_view name = size == 0 ? std::string_view() : text.substr(2, size - 3);
    const std::string* value = size == 0 ? nullptr : find(name);
    if (value == nullptr) {
      if (size > 0 && must_be_defined) throw_undefined(name, span);
      expanded += text.front();
      text.remove_prefix(1);
      continue;
    }
    charge(value->size(), span);
    if (utf8::valid_prefix(*value) < value->size()) {
      throw ScriptError(span, fmt::format("the value of the variable {} is not UTF-8", quote(name)),
                        "give it as UTF-8 text");
    }
    expanded += *value;
    text.remove_prefix(size);
  }
  return expanded;
}

void Macros::throw_undefined(std::string_view name, Span span) const {
  std::vector<std::string> known;
  for (const Variables* variables : {&given_, &defined_}) {
    for (const auto& entry : *variables) known.push_back(entry.first);
  }
  std::string hint = suggest(to_upper(name), known);
  if (hint.empty()) {
    constexpr std::size_t longest_name = 80;
    hint = fmt::format("write DEFINE {0} = '...'; before this, or pass --define {0}=...",
                       printable(name, longest_name));
  }
  throw ScriptError(span, fmt::format("the variable {} is not defined", quote(name)), hint);
}

bool Macros::add_type(const std::string& name, Type type) {
  const TypeExtent extent = extent_of(type);
  return types_.try_emplace(name, NamedType{std::move(type), extent}).second;
}

void Macros::charge(std::size_t bytes, Span span) {
  added_ += bytes;
  if (added_ <= limits::script_bytes) return;
  throw ScriptError(span,
                    fmt::format("variables and named types add more than {} to the script",
                                describe_bytes(limits::script_bytes)),
                    "each use counts in full; build fewer of them from one another");
}

}  // namespace weir::sql
