#include "base/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <ranges>

#include "base/error.hpp"
#include "base/log_control.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace weir {
namespace {

constexpr std::string_view from_environment = "${env:";
constexpr std::string_view from_file = "${file:";

std::string read_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): weir sets no variable
  if (value == nullptr) throw UsageError(fmt::format("the environment variable {} is not set", quote(name)));
  return value;
}

/// The last one wins, as in Java.
std::optional<std::string_view> find_property(std::string_view text, std::string_view key) {
  std::optional<std::string_view> found;
  for (const auto piece : std::views::split(text, '\n')) {
    const std::string_view line(piece);
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos && trim(line.substr(0, equals)) == key)
      found = trim(line.substr(equals + 1));
  }
  return found;
}

std::string read_file(std::string_view path_and_key) {
  const std::size_t colon = path_and_key.find(':');
  const std::string_view path = path_and_key.substr(0, colon);
  std::string text = read_text_file(path, "file", secret_file_bytes);
  if (colon == std::string_view::npos) return text;
  const std::string_view key = path_and_key.substr(colon + 1);
  if (const auto value = find_property(text, key)) return std::string(*value);
  throw UsageError(fmt::format("the file {} has no key {}", printable(path), quote(key)));
}

/// `reference` is without its closing brace.
std::string look_up(std::string_view reference) {
  std::string value = reference.starts_with(from_file)
                          ? read_file(reference.substr(from_file.size()))
                          : read_variable(std::string(reference.substr(from_environment.size())));
  value.erase(value.find_last_not_of("\r\n") + 1);  // npos + 1 is 0
  if (value.empty()) throw UsageError(fmt::format("{}}} is empty", printable(reference)));
  if (value.contains('\0')) throw UsageError(fmt::format("{}}} is not text", printable(reference)));
  // It may have been given to a setting that wants a path, and that messages show.
  if (value.contains("PRIVATE KEY")) log::hide(value);
  return value;
}

}  // namespace

std::string resolve_references(std::string_view value, std::string_view setting) {
  std::string resolved;
  while (true) {
    const std::size_t start = std::min(value.find(from_environment), value.find(from_file));
    resolved += value.substr(0, start);
    if (start == std::string_view::npos) return resolved;
    const std::size_t end = value.find('}', start);
    if (end == std::string_view::npos)
      throw UsageError(fmt::format("{}: a reference to a variable or a file lacks its closing }}", setting));
    try {
      resolved += look_up(value.substr(start, end - start));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", setting, error.what()));
    }
    value.remove_prefix(end + 1);
  }
}

}  // namespace weir
