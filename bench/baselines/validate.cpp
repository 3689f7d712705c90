// The validate workload by hand: the rules of price-request.schema.json, and nothing else.
// It uses simdjson's DOM parser, because On-Demand does not check the values that it skips.

#include <algorithm>
#include <initializer_list>

#include "lines.hpp"

namespace {

using simdjson::dom::element;
using simdjson::dom::object;

bool is_object_with_strings(element value, std::initializer_list<std::string_view> names) {
  object fields;
  if (value.get(fields) != simdjson::SUCCESS) return false;
  for (const auto [name, field] : fields) {
    if (!field.is_string() && std::ranges::contains(names, name)) return false;
  }
  return true;
}

const char* broken_rule(object message) {
  unsigned seen = 0;
  for (const auto [name, value] : message) {
    if (name == "event") {
      if (!value.is_string()) return "event is not a string";
      seen |= 1U;
    } else if (name == "customer") {
      if (!is_object_with_strings(value, {"id", "name", "ipAddress"})) return "customer is malformed";
      seen |= 2U;
    } else if (name == "currency") {
      if (!is_object_with_strings(value, {"name", "price"})) return "currency is malformed";
      seen |= 4U;
    } else if (name == "timestamp") {
      if (!value.is_string()) return "timestamp is not a string";
      seen |= 8U;
    }
  }
  return seen == 0b1111U ? nullptr : "a required field is missing";
}

}  // namespace

int main(int argc, char** argv) {
  simdjson::dom::parser parser;
  return baseline::run(argc, argv, [&](std::string_view line, baseline::Output& results) {
    object message;
    const auto error = parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(message);
    const char* reason = error != simdjson::SUCCESS ? simdjson::error_message(error) : broken_rule(message);
    if (reason == nullptr) results.write_line(line);
    return reason;
  });
}
