// The filter workload with On-Demand, simdjson's fastest way to read a few fields. That stops at the
// last field it needs, so unlike weir it passes a line that is malformed elsewhere.

#include "filter_row.hpp"

namespace {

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
  baseline::write_reading(results, id, value, region);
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
