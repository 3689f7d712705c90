#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/test_driver.hpp"

namespace fixtures {

using Lines = std::vector<std::string>;

struct Sale {
  std::string shop;
  std::int64_t cents = 0;
  std::optional<std::string> note;
  bool operator==(const Sale&) const = default;
};
WEIR_FIELDS(Sale, shop, cents, note)

inline weir::Timestamp at(std::int64_t millis) { return weir::Timestamp(weir::Duration(millis)); }

/// Each record's bytes, as `key=value`.
inline Lines bytes_on(weir::TestDriver& driver, const std::string& topic) {
  Lines lines;
  for (const weir::Message& message : driver.read(topic))
    lines.push_back(message.key.value_or("NULL") + '=' + message.value.value_or("NULL"));
  return lines;
}

inline Lines errors_of(weir::TestDriver& driver) {
  Lines lines;
  for (const weir::DeadLetter& letter : driver.dead_letters())
    lines.push_back(letter.stage + ": " + letter.error);
  return lines;
}

/// Whether the application is refused, with those words.
inline testing::AssertionResult is_refused(const weir::App& app, const std::string& words) {
  try {
    const weir::TestDriver driver(app);
  } catch (const weir::Error& error) {
    if (std::string(error.what()).contains(words)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << error.what();
  }
  return testing::AssertionFailure() << "it was accepted";
}

}  // namespace fixtures
