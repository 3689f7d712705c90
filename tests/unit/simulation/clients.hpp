#pragma once

#include <memory>
#include <string>

#include "simulation/world.hpp"
#include "transport/commit/redrive_log.hpp"
#include "transport/commit/site.hpp"

/// What a crew works with, each with the faults that it may meet. The arguments must outlive the results.
namespace weir::simulation {

std::unique_ptr<commit::Committer> make_committer(World& world, std::string transactional_id,
                                                  const Group::Membership& membership);
std::unique_ptr<commit::Changelogs> make_changelogs(World& world);
std::unique_ptr<commit::RedriveLog> make_redrive_log(World& world);
/// Empty while the redrive topic has no entry.
std::optional<commit::RedriveExtent> redrive_extent(const World& world);
std::unique_ptr<state::Storage> make_storage(World& world, std::shared_ptr<state::MemoryDisk> disk);

}  // namespace weir::simulation
