#pragma once

#include <string>
#include <vector>

#include "json/value.hpp"
#include "jsonschema/dialect.hpp"
#include "jsonschema/document.hpp"

namespace weir::jsonschema {

/// Checks that one schema is a boolean, or an object whose keywords have values of the right form,
/// and returns the subschemas directly inside it. Throws UsageError.
///
/// Validating against the metaschema would find the same mistakes, but could not say how to fix them.
std::vector<json::Value> check_syntax(const Document& document, json::Value schema, Dialect dialect,
                                      std::vector<std::string>& warnings);

/// Adds a warning about a place, unless there are enough already.
void warn(std::vector<std::string>& warnings, const Document& document, json::Value place,
          std::string_view message);

}  // namespace weir::jsonschema
