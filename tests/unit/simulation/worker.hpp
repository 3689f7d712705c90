#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/arena.hpp"
#include "simulation/world.hpp"
#include "transport/commit/crew.hpp"

namespace weir::simulation {

/// Does for a crew what Kafka's worker does, a step at a time. Its calls may throw Crash.
class Worker final : private commit::Feed {
 public:
  /// `name` is the same after a restart. The references must outlive this.
  Worker(World& world, state::Storage& storage, const std::string& name);

  void step();
  /// Commits and leaves the group.
  void finish();
  /// The group gives its partitions away. It stands still for a while, and then goes on unawares.
  void expel();

  [[nodiscard]] int member() const { return membership_.member; }

 private:
  /// The consumer's place in a partition.
  struct Fetch {
    const Log* log = nullptr;
    std::int64_t next = 0;
    std::optional<std::int64_t> told_end;
    /// It has its turn in one of so many polls.
    int slowness = 1;
    bool is_paused = false;
  };

  void rebalance(const Group::Rebalance& change);
  [[nodiscard]] bool settle();
  [[nodiscard]] bool get_in_place();
  void process();
  /// False if the rest of the batch is void.
  [[nodiscard]] bool hand_in(const commit::Partition& partition, Fetch& fetch, std::deque<Message>& batch);
  void commit();

  void pause(const commit::Partition& partition) override;
  void resume(const commit::Partition& partition, const commit::Position& from) override;
  [[nodiscard]] std::int64_t limit(const commit::Partition& partition) const override;

  World& world_;
  Group::Membership membership_;
  std::unique_ptr<commit::Committer> committer_;
  std::unique_ptr<commit::Changelogs> changelogs_;
  std::unique_ptr<commit::RedriveLog> redrive_;
  commit::Crew crew_;
  /// Assigned, and not yet known to the crew.
  commit::Partitions arriving_;
  std::map<commit::Partition, Fetch> fetches_;
  Arena headers_;  // of the batch
  bool in_place_ = false;
  std::int64_t commit_due_ = 0;
  std::int64_t frozen_until_ = 0;
  std::int64_t deaf_until_ = 0;
};

}  // namespace weir::simulation
