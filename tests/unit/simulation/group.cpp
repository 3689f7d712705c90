#include "simulation/group.hpp"

#include <iterator>

#include "simulation/broker.hpp"

namespace weir::simulation {

Group::Group(const std::vector<commit::Partitions>& lanes, Random& random) : random_(random) {
  lanes_.reserve(lanes.size());
  for (const commit::Partitions& partitions : lanes) lanes_.push_back({.partitions = partitions});
}

Group::Membership Group::join() {
  members_[++last_member_] = std::nullopt;
  rebalance();
  return {.member = last_member_, .generation = generation_};
}

void Group::remove(int member, std::int64_t at) {
  if (has(member)) members_[member] = at;
  pass_time();
}

void Group::pass_time() {
  const auto is_out = [](const auto& member) { return member.second && *member.second <= now(); };
  if (std::erase_if(members_, is_out) > 0) rebalance();
}

void Group::rebalance() {
  ++generation_;
  for (Lane& lane : lanes_) {
    if (!has(lane.owner)) lane.owner = nobody;
    if (members_.empty() || (has(lane.heir) && random_.one_in(2))) continue;
    lane.heir = std::next(members_.begin(), random_.between(0, static_cast<int>(members_.size()) - 1))->first;
  }
}

std::optional<Group::Rebalance> Group::poll(Membership& membership) {
  const int member = membership.member;
  if (!has(member)) return Rebalance{.kind = Rebalance::Kind::lose};
  membership.generation = generation_;

  commit::Partitions moving;
  for (const Lane& lane : lanes_) {
    if (lane.owner == member && lane.heir != member)
      moving.insert(moving.end(), lane.partitions.begin(), lane.partitions.end());
  }
  if (!moving.empty()) return Rebalance{.kind = Rebalance::Kind::revoke, .partitions = moving};
  for (Lane& lane : lanes_) {
    if (lane.owner != nobody || lane.heir != member) continue;
    lane.owner = member;
    moving.insert(moving.end(), lane.partitions.begin(), lane.partitions.end());
  }
  if (moving.empty()) return std::nullopt;
  return Rebalance{.kind = Rebalance::Kind::assign, .partitions = moving};
}

void Group::release(int member) {
  ++generation_;
  for (Lane& lane : lanes_) {
    if (lane.owner == member && lane.heir != member) lane.owner = nobody;
  }
}

}  // namespace weir::simulation
