#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "json/parser.hpp"
#include "jsonschema/schema.hpp"

namespace weir::jsonschema {

inline Schema compile(std::string_view schema, const Options& options = {}) {
  return Schema::from_text(schema, ".", options);
}

inline std::optional<Violation> check(const Schema& schema, std::string_view instance) {
  json::Parser parser;
  return Validator(schema).check(parser.parse(instance).value());
}

/// The violation's message, or "valid".
inline std::string verdict(const Schema& schema, std::string_view instance) {
  const std::optional<Violation> violation = check(schema, instance);
  return violation ? violation->message : "valid";
}

/// The message and hint of the UsageError that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.hint().empty() ? error.what() : std::string(error.what()) + " | " + error.hint();
  }
  return "accepted";
}

inline testing::AssertionResult has(const std::string& text, std::string_view part) {
  if (text.contains(part)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected " << part << "\nin " << text.substr(0, 2000);
}

inline std::string repeat(std::string_view text, std::size_t times) {
  std::string out;
  for (std::size_t i = 0; i < times; ++i) out += text;
  return out;
}

}  // namespace weir::jsonschema
