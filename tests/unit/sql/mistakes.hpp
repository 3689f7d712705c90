#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parser.hpp"

namespace weir::sql {

inline std::optional<ScriptError> error_of(std::string_view script) {
  try {
    parse_script(script);
    return std::nullopt;
  } catch (const ScriptError& error) {
    return error;
  }
}

struct Mistake {
  std::string script;  ///< The error's span is between ~ marks.
  std::string message;
  std::string hint;  ///< A part of it.
};

inline void expect_errors(const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    SCOPED_TRACE(mistake.script);
    std::string script = mistake.script;
    std::erase(script, '~');
    const std::optional<ScriptError> error = error_of(script);
    ASSERT_TRUE(error);
    EXPECT_EQ(script.insert(error->span().end, "~").insert(error->span().begin, "~"), mistake.script);
    EXPECT_EQ(error->what(), mistake.message);
    EXPECT_TRUE(error->hint().contains(mistake.hint)) << error->hint();
  }
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string out;
  for (; times > 0; --times) out += text;
  return out;
}

}  // namespace weir::sql
