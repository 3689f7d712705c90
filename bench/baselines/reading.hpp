// The input of the pattern baselines, which take it to be in the order of time.
#pragma once

#include <cstdint>

#include "lines.hpp"

namespace baseline {

struct Reading {
  std::int64_t id = 0;
  std::int64_t value = 0;
  std::int64_t time = 0;
};

/// The whole of main(), where `take(reading, results)` gets each reading that is neither malformed nor late.
template <class Take>
int run_on_readings(int argc, char** argv, Take take) {
  simdjson::dom::parser parser;
  std::int64_t watermark = 0;
  return run(argc, argv, [&](std::string_view line, Output& results) -> const char* {
    simdjson::dom::object event;
    Reading reading;
    auto error = parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(event);
    if (!error) error = event["id"].get(reading.id);
    if (!error) error = event["value"].get(reading.value);
    if (!error) error = event["ts"].get(reading.time);
    if (error) return simdjson::error_message(error);
    if (reading.time < watermark) return "late";
    watermark = reading.time;
    take(reading, results);
    return nullptr;
  });
}

}  // namespace baseline
