#pragma once

#include "plan/catalog.hpp"

namespace weir::plan {

/// The stream that the source's MATCH_RECOGNIZE makes of `input`. Throws ScriptError.
Relation bind_pattern(const sql::Source& source, const Relation& input, Catalog& catalog);

}  // namespace weir::plan
