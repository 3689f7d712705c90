#include "functions/signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"

namespace weir::functions {
namespace {

constexpr auto kinds = std::to_array<std::pair<std::string_view, TypeKind>>({
    {"NULL", TypeKind::null},
    {"BOOLEAN", TypeKind::boolean},
    {"INT", TypeKind::integer},
    {"BIGINT", TypeKind::bigint},
    {"DOUBLE", TypeKind::double_precision},
    {"DECIMAL", TypeKind::decimal},
    {"STRING", TypeKind::string},
    {"BYTES", TypeKind::bytes},
    {"DATE", TypeKind::date},
    {"TIME", TypeKind::time},
    {"TIMESTAMP", TypeKind::timestamp},
    {"ARRAY", TypeKind::array},
    {"MAP", TypeKind::map},
    {"STRUCT", TypeKind::structure},
});

bool is_word_character(char c) { return to_lower(c) != to_upper(c) || is_digit(c) || c == '_'; }

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), rest_(text) {}

  Signature signature() {
    Signature read;
    expect("(");
    if (!accept(")")) {
      read.parameters = named_types();
      read.repeats = accept("...");
      expect(")");
    }
    expect("->");
    read.result = type();
    if (!trim(rest_).empty()) fail("the end");
    return read;
  }

 private:
  std::vector<TypePattern> named_types() {
    std::vector<TypePattern> list;
    while (list.empty() || accept(",")) {
      const std::string_view name = word();
      list.push_back(type());
      list.back().name = name;
    }
    return list;
  }

  TypePattern type() {
    TypePattern pattern{.word = word()};
    if (pattern.word.size() == 1) {
      pattern.form = TypePattern::Form::variable;
    } else if (pattern.word == "UNIT") {
      pattern.form = TypePattern::Form::unit;
      pattern.kind = TypeKind::bigint;
    } else {
      pattern.kind = kind_of(pattern.word);
      if (pattern.kind >= TypeKind::array) pattern.parts = parts_of(pattern.kind);
    }
    return pattern;
  }

  std::vector<TypePattern> parts_of(TypeKind kind) {
    expect("<");
    std::vector<TypePattern> parts = kind == TypeKind::structure ? named_types() : std::vector{type()};
    if (kind == TypeKind::map) {
      expect(",");
      parts.push_back(type());
    }
    expect(">");
    return parts;
  }

  [[nodiscard]] TypeKind kind_of(std::string_view spelled) const {
    for (const auto& [name, kind] : kinds) {
      if (name == spelled) return kind;
    }
    fail("a type");
  }

  std::string_view word() {
    rest_ = trim(rest_);
    const std::string_view found(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
    if (found.empty()) fail("a word");
    rest_.remove_prefix(found.size());
    return found;
  }

  bool accept(std::string_view mark) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  void expect(std::string_view mark) {
    if (!accept(mark)) fail(mark);
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw std::logic_error(fmt::format("the signature \"{}\" needs {} before \"{}\"", text_, wanted, rest_));
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Signature read_signature(std::string_view text) { return Reader(text).signature(); }

}  // namespace weir::functions
