#pragma once

#include <span>
#include <string>
#include <string_view>

#include "functions/function.hpp"

namespace weir::functions {

/// Every function, in the order of the reference page.
std::span<const Family> families();

/// By upper-case name. Null if there is none.
const Function* find(std::string_view name);

/// Compiles a call of any function; that of a table function gives its ARRAY. Throws ScriptError.
expr::ExpressionPtr bind(expr::Call& call);

/// The reference page, as Markdown.
std::string reference_page();

}  // namespace weir::functions
