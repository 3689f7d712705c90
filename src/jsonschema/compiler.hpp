#pragma once

#include "json/value.hpp"
#include "jsonschema/program.hpp"
#include "jsonschema/registry.hpp"

namespace weir::jsonschema {

/// Fills `program` with the rules of `root` and of all that it refers to. Throws UsageError.
void compile(Registry& registry, json::Value root, bool assert_formats, Program& program);

}  // namespace weir::jsonschema
