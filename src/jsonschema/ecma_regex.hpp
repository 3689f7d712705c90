#pragma once

#include <string>
#include <string_view>

namespace weir::jsonschema {

struct TranslatedRegex {
  /// In PCRE2's syntax. Unless `needs_pcre2`, RE2 either reads it the same way or refuses it.
  std::string text;
  bool needs_pcre2 = false;
  /// What is wrong with the expression, or empty.
  std::string error;
};

/// Spells out the meaning that ECMA-262 gives an expression under the "u" flag. As in a browser
/// without that flag, punctuation may be escaped needlessly, and "]", "{" and "}" may stand alone.
TranslatedRegex translate_ecma_regex(std::string_view source);

}  // namespace weir::jsonschema
