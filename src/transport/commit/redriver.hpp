#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "transport/commit/lane.hpp"
#include "transport/commit/redrive_log.hpp"

namespace weir::commit {

/// Gives the entries of the redrive topic to a crew's lanes. It has a reader only while one of them is
/// behind.
class Redriver {
 public:
  using Lanes = std::map<std::pair<runtime::StageId, std::int32_t>, Lane>;
  /// Takes one step of the lane, and deals with what follows.
  using Drive = std::function<Lane::Step(Lane&, const std::function<Lane::Step(Pending&)>& step)>;

  /// The log, if there is one, must outlive this.
  explicit Redriver(RedriveLog* log) : log_(log) {}

  /// The lanes have new cursors. `committed` are the offsets that the group had for them.
  void restart(Lanes& lanes, const Offsets& committed);
  /// Goes through up to `steps` entries. If it gives Pace::done, it has no reader.
  [[nodiscard]] Pace advance(Lanes& lanes, std::size_t steps, const Drive& drive);

 private:
  struct Taker {
    Lane* lane = nullptr;
    Inlet* inlet = nullptr;
  };
  /// By topic and partition.
  using Takers = std::map<std::pair<std::string_view, std::int32_t>, Taker>;

  [[nodiscard]] static Takers takers_in(Lanes& lanes, const RedriveExtent& extent);
  /// False if there is no reader yet.
  [[nodiscard]] bool seek(const Takers& takers, const RedriveExtent& extent);
  /// Moves on from the record in hand, unless its lane has other work to do first.
  [[nodiscard]] Lane::Step hand_out(const Takers& takers, const RedriveExtent& extent, const Drive& drive);
  Pace rest();

  RedriveLog* log_;
  std::unique_ptr<ChangelogReader> reader_;
  /// How far the reader has come, without the record in hand.
  RedriveMark place_;
  std::optional<ChangelogReader::Entry> in_hand_;
};

}  // namespace weir::commit
