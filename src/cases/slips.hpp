#pragma once

#include "cases/datum.hpp"

namespace weir::cases {

/// Throws UsageError at a member, anywhere in a case, that seems meant for a known one: ignoring it would
/// leave something unchecked. Other unknown members are notes, of which ksqlDB's cases have many.
void refuse_slips(const Datum& body);

}  // namespace weir::cases
