#pragma once

#include <string>
#include <string_view>

namespace weir {

/// A dead letter's error, or its path, without what differs from record to record, so that letters with one
/// cause fall together. A number or a time becomes N, and quoted text becomes "...". What comes from the
/// script or the schema stays, such as the name of a field, and whatever is in round brackets.
std::string reason_of(std::string_view error);
/// The same, in place of what `reason` holds and in its memory.
void write_reason(std::string_view error, std::string& reason);

}  // namespace weir
