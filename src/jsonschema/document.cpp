#include "jsonschema/document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/utf8.hpp"
#include "jsonschema/pointer.hpp"

namespace weir::jsonschema {

Document::Document(std::string name, std::string text, std::filesystem::path folder)
    : name_(std::move(name)), text_(std::move(text)), folder_(std::move(folder)) {
  if (const std::optional<json::Value> parsed = parser_.parse(text_)) {
    root_ = parsed->node();
    return;
  }
  const json::SyntaxError error = parser_.error();
  const std::string_view before = std::string_view(text_).substr(0, error.offset);
  throw UsageError(fmt::format("{} is not valid JSON: line {}, column {}: {}", name_,
                               std::ranges::count(before, '\n') + 1,
                               utf8::length(before.substr(before.rfind('\n') + 1)) + 1, error.message));
}

std::string Document::locate(json::Value place, std::string_view message) const {
  const std::string pointer = pointer_to(root(), place);
  return fmt::format("{}{}{}: {}", name_, pointer.empty() ? "" : ", at ", show_pointer(pointer), message);
}

void Document::refuse(json::Value place, std::string_view message, std::string hint) const {
  throw UsageError(locate(place, message), std::move(hint));
}

}  // namespace weir::jsonschema
