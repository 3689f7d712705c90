// The filter workload by hand: id, value and region of the events whose value is above 50.
// It uses On-Demand, simdjson's fastest way to read a few fields. That stops at the last field it
// needs, so unlike weir it does not notice a malformed value elsewhere in the line.

#include <array>
#include <charconv>
#include <cstdint>

#include "lines.hpp"

namespace {

using Digits = std::array<char, 20>;

std::string_view to_text(std::int64_t number, Digits& digits) {
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

simdjson::error_code filter(simdjson::ondemand::parser& parser, std::string_view line,
                            baseline::Output& results) {
  simdjson::ondemand::document document;
  simdjson::ondemand::object event;
  std::int64_t id = 0;
  std::int64_t value = 0;
  if (auto error = parser.iterate(line, line.size() + simdjson::SIMDJSON_PADDING).get(document)) return error;
  if (auto error = document.get(event)) return error;
  if (auto error = event["id"].get(id)) return error;
  if (auto error = event["value"].get(value)) return error;
  if (value <= 50) return simdjson::SUCCESS;

  std::string_view region;  // with its quotes and escapes, ready to be written
  if (auto error = event["region"].raw_json_token().get(region)) return error;
  if (!region.starts_with('"')) return simdjson::INCORRECT_TYPE;
  Digits id_digits;
  Digits value_digits;
  results.write_line(R"({"id":)", to_text(id, id_digits), R"(,"reading":)", to_text(value, value_digits),
                     R"(,"region":)", region, "}");
  return simdjson::SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  simdjson::ondemand::parser parser;
  return baseline::run(argc, argv, [&](std::string_view line, baseline::Output& results) {
    const auto error = filter(parser, line, results);
    return error == simdjson::SUCCESS ? nullptr : simdjson::error_message(error);
  });
}
