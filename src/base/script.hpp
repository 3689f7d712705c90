#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace weir {

/// SQL text and where it came from.
struct Script {
  std::string name;  ///< Shown in messages: usually the file's path.
  std::string text;
  std::filesystem::path folder;  ///< Paths inside the script are relative to it.
};

/// Something legal that the author probably did not mean.
struct Warning {
  Span span;
  std::string message;
  std::string hint;
};

/// The message, then the script's name, line and column, the line with carets under the span, and
/// the hint. Ends with a newline.
std::string render(const Script& script, const ScriptError& error);
std::string render(const Script& script, const Warning& warning);

}  // namespace weir
