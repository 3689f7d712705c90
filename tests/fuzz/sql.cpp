#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/script.hpp"
#include "base/utf8.hpp"
#include "checks.hpp"
#include "sql/parser.hpp"
#include "targets.hpp"

namespace weir::fuzz {

bool sql_target(std::string_view input) {
  try {
    sql::parse_script(input, {{"given", "a'b"}});
    return true;
  } catch (const ScriptError& error) {
    check_error(error);
    require(error.span().begin <= error.span().end && error.span().end <= input.size(),
            "a mistake lies within the script", error.what());
    const std::string shown = render({.name = "script.sql", .text = std::string(input)}, error);
    require(utf8::is_valid(shown), "a mistake is shown in UTF-8", shown);
    return false;
  }
}

}  // namespace weir::fuzz
