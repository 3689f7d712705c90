// The filter workload by hand: id, value and region of the events whose value is above 50.
// It uses simdjson's DOM parser, so that like weir it rejects a line that is malformed anywhere.

#include "filter_row.hpp"

int main(int argc, char** argv) {
  simdjson::dom::parser parser;
  simdjson::builder::string_builder quoted;
  return baseline::run(argc, argv, [&](std::string_view line, baseline::Output& results) -> const char* {
    simdjson::dom::object event;
    std::int64_t id = 0;
    std::int64_t value = 0;
    std::string_view region;
    auto error = parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(event);
    if (!error) error = event["id"].get(id);
    if (!error) error = event["value"].get(value);
    if (!error && value > 50) error = event["region"].get(region);
    if (error) return simdjson::error_message(error);
    if (value <= 50) return nullptr;

    quoted.clear();
    quoted.escape_and_append_with_quotes(region);
    baseline::write_reading(results, id, value, quoted.view().value());
    return nullptr;
  });
}
