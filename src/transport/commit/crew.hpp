#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/limits.hpp"
#include "transport/commit/lane.hpp"
#include "transport/commit/ledger.hpp"
#include "transport/commit/redriver.hpp"
#include "transport/commit/site.hpp"

namespace weir::commit {

/// The lanes of one worker, and the protocol that commits their output, state and offsets together.
/// Its owner deals with the group and the logs:
///
///  1. While it is not in step, and after each change of partitions: Committer::prepare(), read the group's
///     offsets for settle() and then for restart(), and read the inputs from there.
///  2. Hand in a batch with take() and take_end(), and follow each batch, even an empty one, with advance().
///  3. Call commit() several times a second, and between take_leave() and release().
///
/// Any of these calls may commit, and so fall out of step. After an exception, only roll_back() is of use.
class Crew {
 public:
  /// The changes to state that one commit may cover.
  static constexpr std::size_t largest_change_bytes = 16 * limits::mib;
  static constexpr std::size_t slice_steps = 2048;

  /// Where one partition's records go. Valid until restart() or release().
  struct Intake {
    Lane& lane;
    Inlet& inlet;
  };

  /// `name` must be unique among all crews that ever commit for the group.
  Crew(const Site& site, std::string name);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  Crew(Crew&&) = delete;
  Crew& operator=(Crew&&) = delete;
  ~Crew() = default;

  [[nodiscard]] bool in_step() const { return ledger_.in_step(); }
  /// As the Ledger's.
  [[nodiscard]] Partitions in_doubt() const { return ledger_.in_doubt(); }
  [[nodiscard]] bool settle(const Offsets& committed) { return ledger_.settle(committed); }

  /// Every input of every lane.
  [[nodiscard]] Partitions partitions() const;
  [[nodiscard]] runtime::Vitals vitals() const;
  /// Gets in step, with all that was done committed or rolled back. The offsets cover partitions(), and every
  /// input of each lane to be added. `fresh` is where to start those without a committed offset. No partition
  /// is paused afterwards, as far as this knows.
  void restart(const Offsets& committed, const Offsets& fresh);
  /// The lanes that read any of these will be released after the next commit, or the worker will stop. Their
  /// last word to the tasks downstream is then that they are behind, so that none counts on them meanwhile.
  void take_leave(const Partitions& partitions);
  /// Gives up the lanes that read any of these, with all that was done committed or rolled back.
  void release(const Partitions& partitions);

  /// Empty if the partition is not ours.
  [[nodiscard]] std::optional<Intake> intake(const Partition& partition);
  /// The record's bytes must last until advance() or commit() has returned, and its topic's name for as long
  /// as the lane. False if out of step: the rest of the batch is void. Throws RunError at a bad record under
  /// Wiring::fail_on_error, once all before it is committed.
  [[nodiscard]] bool take(const Intake& intake, const Arrival& arrival);
  /// The partition has no record before `offset` that has not been handed in, and for now none after.
  static void take_end(const Intake& intake, std::int64_t offset);
  /// Restores a slice, lets each lane take up to `steps` steps, and pauses and resumes inputs. Throws as
  /// take().
  Pace advance(std::size_t steps = slice_steps);

  /// Whether commit() has work even while no record comes.
  [[nodiscard]] bool needs_ticks() const { return (needs_ticks_ && !lanes_.empty()) || ledger_.has_moved(); }
  /// Ticks, and commits whatever there is. False if out of step afterwards.
  bool commit();
  /// Gives up all that is not committed, and falls out of step.
  void roll_back();

 private:
  using Place = std::pair<runtime::StageId, std::int32_t>;

  [[nodiscard]] std::optional<Place> place_of(const Partition& partition) const;
  [[nodiscard]] Lane* lane_of(const Partition& partition);
  void add_lane(const Partition& partition);
  [[nodiscard]] Pace open_lanes();
  [[nodiscard]] Pace work(Lane& lane, std::size_t steps);
  /// Calls a lane, and deals with what follows.
  template <class Call>
  [[nodiscard]] Lane::Step drive(const Lane& lane, const Call& call);
  [[nodiscard]] Pace redrive(std::size_t steps);
  void fail_at_bad_record();
  void regulate_queues();

  [[nodiscard]] bool is_much_pending(const Lane& lane) const;
  void hand_over();
  /// Hands over, and commits if the ledger or the memory is full.
  void relieve();
  void log_changes(Lane& lane, std::int64_t now);
  /// Only what is saved can leave the memory, so with `needs_room` all of it is.
  void save(std::int64_t now, bool needs_room);
  void trim_if_over_budget();
  /// After a failure, what tasks remember is ahead of what is committed.
  void close_spoilt_lanes();

  Site site_;
  bool needs_ticks_;
  Ledger ledger_;
  std::map<std::string, runtime::TopicId, std::less<>> inputs_;
  std::map<Place, Lane> lanes_;
  Redriver redriver_{site_.redrive};
  Pending pending_;
  std::size_t pending_steps_ = 0;
};

}  // namespace weir::commit
