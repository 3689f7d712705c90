#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "transport/kafka/layout.hpp"

namespace weir::kafka {

/// The group's name for a worker. A static member that comes back gets its old partitions with no rebalance,
/// so one that now has other inputs, or other stages, has another name and comes as a stranger.
std::string member_name(std::string_view instance, const Layout& layout, int worker);

/// Whether a member reads the same topics together as this layout does. If it does not, the group cannot
/// keep the two from reading one partition.
bool shares_stages(std::string_view member, const Layout& layout);

/// For a member that does not.
[[nodiscard]] RunError joins_other_topics(std::string_view member, std::string_view group);

}  // namespace weir::kafka
