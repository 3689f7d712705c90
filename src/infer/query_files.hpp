#pragma once

#include <string_view>
#include <vector>

#include "sql/ast.hpp"
#include "sql/parser.hpp"

namespace weir::infer {

/// The files that some SELECT statements read, each once, in the order of their first mention.
/// Throws ScriptError if the text has another kind of statement, or selects from an unknown name.
std::vector<sql::Name> find_files(std::string_view text, const sql::Variables& variables);

}  // namespace weir::infer
