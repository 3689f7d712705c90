#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Java's named sets of characters, such as `\w` and `\p{Alpha}`.
namespace weir::functions {

struct NamedClass {
  /// To stand between brackets.
  std::string members;
  /// It is every character but those.
  bool is_complement = false;
  bool needs_pcre2 = false;
};

/// `name` is what stands in `\p{...}`, or the letter of `\d`, `\h`, `\s`, `\v` or `\w` after a backslash.
/// `unicode` is the flag U, and `any_case` the flag i.
std::optional<NamedClass> java_class(std::string_view name, bool negated, bool unicode, bool any_case);

/// Appends the characters from `first` to `last` as members of a class.
void append_class_range(std::string& out, char32_t first, char32_t last);

}  // namespace weir::functions
