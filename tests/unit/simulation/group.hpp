#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "simulation/random.hpp"
#include "transport/commit/offsets.hpp"

namespace weir::simulation {

/// A cooperative consumer group. As on Kafka, a commit is checked for its member and generation, and not for
/// who owns its partitions.
class Group {
 public:
  /// What a member last heard.
  struct Membership {
    int member = 0;
    int generation = 0;
  };
  struct Rebalance {
    enum class Kind : std::uint8_t { assign, revoke, lose };
    Kind kind = Kind::assign;
    commit::Partitions partitions;
  };

  /// Each of `lanes` is the partitions that go to one member together.
  Group(const std::vector<commit::Partitions>& lanes, Random& random);

  [[nodiscard]] Membership join();
  /// The member is out at that time, without being told.
  void remove(int member, std::int64_t at);
  void pass_time();
  /// Begins a generation, in which some lanes are to move.
  void rebalance();

  /// Brings the generation up to date, and gives what the member must do.
  [[nodiscard]] std::optional<Rebalance> poll(Membership& membership);
  /// The member has given up what was revoked.
  void release(int member);

  [[nodiscard]] bool has(int member) const { return members_.contains(member); }
  [[nodiscard]] bool accepts(const Membership& membership) const {
    return has(membership.member) && membership.generation == generation_;
  }

 private:
  static constexpr int nobody = 0;

  struct Lane {
    commit::Partitions partitions;
    int owner = nobody;
    int heir = nobody;
  };

  Random& random_;
  std::vector<Lane> lanes_;
  std::map<int, std::optional<std::int64_t>> members_;  // and when each is out
  int last_member_ = nobody;
  int generation_ = 0;
};

}  // namespace weir::simulation
