#pragma once

#include "jsonschema/program.hpp"

namespace weir::jsonschema {

/// Works out what needs the whole graph of rules: the types that each settles at once, and which
/// references can be skipped. Returns a rule that applies itself to the same value, or null.
[[nodiscard]] const Rule* link(Program& program);

}  // namespace weir::jsonschema
