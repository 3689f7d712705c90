#pragma once

#include <functional>
#include <span>
#include <string>

#include "transport/kafka/kafka_transport.hpp"

namespace weir::kafka {

/// Deletes the state of these queries, or with none all that the group has stored, its offsets included.
/// It logs what it deletes, and can be repeated after any interruption. `stop` says whether to give up.
///
/// Throws UsageError for a query that the group does not have, and RunError while the group has members.
void reset(const Options& options, std::span<const std::string> queries, const std::function<bool()>& stop);

}  // namespace weir::kafka
