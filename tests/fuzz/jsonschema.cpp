#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/error.hpp"
#include "checks.hpp"
#include "json/parser.hpp"
#include "jsonschema/schema.hpp"
#include "targets.hpp"

namespace weir::fuzz {
namespace {

void validate(const jsonschema::Schema& schema, std::string_view instances) {
  static json::Parser parser;
  jsonschema::Validator validator(schema);
  while (!instances.empty()) {
    const std::optional<json::Value> instance = parser.parse(take_part(instances, '\n'));
    if (!instance) {
      check_message(parser.error().message);
      continue;
    }
    const std::optional<jsonschema::Violation> violation = validator.check(*instance);
    if (violation) check_message(violation->message);
    require(validator.check(*instance).has_value() == violation.has_value(),
            "a verdict does not depend on the one before");
  }
}

}  // namespace

bool jsonschema_target(std::string_view input) {
  try {
    // A bundle, so that no reference can name a file.
    const auto schema = jsonschema::Schema::from_bundle({.text = std::string(take_part(input, '\n'))},
                                                        {.assert_formats = true});
    for (const std::string& warning : schema.warnings()) check_message(warning);
    std::ignore = schema.shape();
    validate(schema, input);
    return true;
  } catch (const UsageError& error) {
    check_error(error);
    return false;
  }
}

}  // namespace weir::fuzz
