#pragma once

#include "plan/catalog.hpp"
#include "plan/properties.hpp"

namespace weir::plan {

/// For a source in the JSON format that has a schema: compiles its validator, and infers its value
/// columns if it declares none. False for any other source. Throws ScriptError.
bool apply_json_validation(const Properties& properties, Catalog& catalog, Stream& stream);

}  // namespace weir::plan
