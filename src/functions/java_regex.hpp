#pragma once

#include <cstddef>
#include <expected>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace weir::functions {

/// A regular expression of Java's, spelled so that other engines give it Java's meaning.
struct TranslatedRegex {
  /// To be compiled with PCRE2_UTF.
  std::string for_pcre2;
  std::string for_re2;
  /// RE2 cannot run it, or may find other matches.
  bool needs_pcre2 = false;
  /// It has `$`, so RE2 agrees only on text that does not end with a line break.
  bool has_end_anchor = false;
  /// It has `\b`, so RE2 agrees only on ASCII text.
  bool has_word_boundary = false;

  std::size_t groups = 0;
  std::map<std::string, std::size_t, std::less<>> group_names;
};

/// The error says what is wrong with the pattern.
std::expected<TranslatedRegex, std::string> translate_java_regex(std::string_view pattern);

}  // namespace weir::functions
