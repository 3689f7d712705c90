#pragma once

#include <string_view>
#include <vector>

#include "sql/ast.hpp"
#include "sql/parser.hpp"

namespace weir::infer {

/// What some SELECT statements ask of files.
struct QueryFiles {
  /// Each once, in the order of their first mention.
  std::vector<sql::Name> files;
  /// There is a WINDOW or a WITHIN.
  bool goes_by_time = false;
  /// There is a JOIN without WITHIN.
  bool joins_without_time = false;
};

/// Throws ScriptError if the text has another kind of statement, or selects from an unknown name.
QueryFiles find_files(std::string_view text, const sql::Variables& variables);

}  // namespace weir::infer
