#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "plan/properties.hpp"

namespace weir::plan {

/// Finishes a stream whose name and columns are known: sets its topic, formats and dead letters
/// from the WITH clause, and checks that they fit the columns. What the clause leaves out stays as
/// it is. Throws ScriptError.
void apply_settings(const Properties& properties, Stream& stream);

/// Throws ScriptError if a stream may not have a column of this name.
void require_unreserved(const std::string& column, Span span);

}  // namespace weir::plan
