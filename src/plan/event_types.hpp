#pragma once

#include <optional>

#include "plan/plan.hpp"
#include "plan/properties.hpp"

namespace weir::plan {

/// EVENT_TYPE and its companions, for a stream whose formats are known. Throws ScriptError.
std::optional<EventTypes> bind_event_types(const Properties& properties, const Stream& stream);

/// Whether a field of a value can be found only by its place among the stream's own columns.
bool is_positional(const formats::Layout& value);

/// Once the columns are known: throws ScriptError if the field that tells the type cannot be found.
void require_event_type_field(const Properties& properties, const Stream& stream);

}  // namespace weir::plan
