#include <algorithm>
#include <limits>
#include <utility>

#include "transport/files/source.hpp"

namespace weir::files {
namespace {

/// One file, and the records that were read from it and not yet passed on.
class Lane {
 public:
  explicit Lane(TimedSource input) : input_(std::move(input)) {}

  [[nodiscard]] bool is_drained() const { return next_ == batch_.entries.size(); }
  [[nodiscard]] bool interrupted() const { return input_.source->interrupted(); }
  /// Of its next record.
  [[nodiscard]] std::int64_t time() const { return time_; }

  /// For a lane that is drained and has no other to be compared with.
  bool read_into(Batch& out) const { return input_.source->read(out); }

  /// False at the end of the file.
  bool fill() {
    if (!is_drained()) return true;
    next_ = next_rejection_ = 0;
    while (input_.source->read(batch_)) {
      if (is_drained()) continue;
      find_time();
      return true;
    }
    return false;
  }

  /// The bytes are copied, since this lane's batch is filled again while a worker still holds `out`.
  void move_next_to(Batch& out) {
    if (is_rejected()) {
      out.rejections.push_back(
          {.entry = out.entries.size(), .fault = std::move(batch_.rejections[next_rejection_++].fault)});
    }
    Bytes& value = out.entries.emplace_back(batch_.entries[next_++]).record.value;
    if (value) value = out.arena.copy(*value);
    if (!is_drained()) find_time();
  }

 private:
  [[nodiscard]] bool is_rejected() const {
    return next_rejection_ < batch_.rejections.size() && batch_.rejections[next_rejection_].entry == next_;
  }

  /// A record without a time is bound to be a dead letter, so it need not wait for any other.
  void find_time() {
    constexpr std::int64_t at_once = std::numeric_limits<std::int64_t>::min();
    const Record& record = batch_.entries[next_].record;
    if (is_rejected()) {
      time_ = at_once;
    } else {
      time_ = input_.clock ? input_.clock->time_of(record).value_or(at_once) : record.timestamp;
    }
  }

  TimedSource input_;
  Batch batch_;
  std::size_t next_ = 0;
  std::size_t next_rejection_ = 0;
  std::int64_t time_ = 0;
};

class MergedSource final : public Source {
 public:
  explicit MergedSource(std::vector<TimedSource> inputs) {
    for (TimedSource& input : inputs) lanes_.push_back(std::make_unique<Lane>(std::move(input)));
  }

  bool read(Batch& batch) override {
    batch.entries.clear();
    batch.rejections.clear();
    batch.arena.reset();
    if (lanes_.size() == 1 && lanes_.front()->is_drained()) {
      const bool has_more = lanes_.front()->read_into(batch);
      interrupted_ = interrupted_ || lanes_.front()->interrupted();
      return has_more;
    }
    for (auto lane = lanes_.begin(); lane != lanes_.end();) {
      const bool has_more = (*lane)->fill();
      interrupted_ = interrupted_ || (*lane)->interrupted();
      lane = has_more ? lane + 1 : lanes_.erase(lane);
    }
    // A batch ends where a file must be read again, so records never wait here for a quiet pipe.
    while (!lanes_.empty()) {
      Lane& earliest = **std::ranges::min_element(lanes_, {}, &Lane::time);
      earliest.move_next_to(batch);
      if (earliest.is_drained()) return true;
    }
    return false;
  }

  [[nodiscard]] bool interrupted() const override { return interrupted_; }

 private:
  std::vector<std::unique_ptr<Lane>> lanes_;
  bool interrupted_ = false;
};

}  // namespace

std::unique_ptr<Source> merge_by_time(std::vector<TimedSource> inputs) {
  return std::make_unique<MergedSource>(std::move(inputs));
}

}  // namespace weir::files
