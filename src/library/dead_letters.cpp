#include "library/dead_letters.hpp"

#include <charconv>
#include <ranges>
#include <string>
#include <string_view>

#include "base/base64.hpp"
#include "json/parser.hpp"

namespace weir::library {
namespace {

std::int64_t offset_in(std::string_view text) {
  std::int64_t offset = -1;
  std::from_chars(text.begin(), text.end(), offset);
  return offset;
}

std::optional<v1::DeadLetter> read_json(std::string_view text) {
  json::Parser parser;
  const std::optional<json::Value> root = parser.parse(text);
  if (!root || !root->is(json::Kind::object)) return std::nullopt;
  const auto find = [&](const std::string& name) -> std::optional<std::string> {
    const std::optional<json::Value> member = root->find(name);
    if (!member || !(member->is(json::Kind::string) || member->is(json::Kind::number))) return std::nullopt;
    return std::string(member->text());
  };
  const auto bytes = [&](const std::string& name) {
    const std::optional<std::string> encoded = find(name + "_base64");
    return encoded ? base64::decode(*encoded) : find(name);
  };
  if (!find("stage") || !find("error") || !find("query") || !find("offset")) return std::nullopt;
  return v1::DeadLetter{.stage = find("stage").value_or(""),
                        .error = find("error").value_or(""),
                        .query = find("query").value_or(""),
                        .path = find("path").value_or(""),
                        .topic = find("topic").value_or(""),
                        .offset = offset_in(find("offset").value_or("")),
                        .key = bytes("key"),
                        .payload = bytes("payload")};
}

std::optional<v1::DeadLetter> read_original(const v1::Message& message) {
  const auto find = [&](std::string_view name) {
    for (const auto& [own, value] : std::views::reverse(message.headers)) {
      if (own == std::string("__connect.errors.").append(name)) return value.value_or("");
    }
    return std::string();
  };
  if (find("stage").empty()) return std::nullopt;
  return v1::DeadLetter{.stage = find("stage"),
                        .error = find("exception.message"),
                        .query = find("connector.name"),
                        .topic = find("topic"),
                        .offset = offset_in(find("offset")),
                        .key = message.key,
                        .payload = message.value};
}

}  // namespace

std::optional<v1::DeadLetter> read_dead_letter(const v1::Message& message) {
  std::optional<v1::DeadLetter> letter = message.value ? read_json(*message.value) : std::nullopt;
  return letter ? letter : read_original(message);
}

}  // namespace weir::library
