#include "runtime/watermark.hpp"

#include <algorithm>

#include "operators/stateful.hpp"
#include "types/packed.hpp"

namespace weir::runtime {

void Watermark::add_feed(std::size_t senders, bool moves_time) {
  feeds_.push_back({.senders = std::vector<Sender>(senders), .moves_time = moves_time});
  find_slowest();
}

bool Watermark::hear(std::size_t feed, std::size_t sender, std::int64_t watermark, Standing standing) {
  Sender& from = feeds_[feed].senders[sender];
  const std::int64_t before = from.watermark;
  from.standing = standing;
  from.watermark = std::max(before, watermark);
  if (!feeds_[feed].moves_time) return false;

  highest_ = std::max(highest_, watermark);
  // An idle task lets the others go only as far as they had come at its last word, so one that dies, or is
  // just about to find a backlog, goes on holding them.
  if (standing.status == Standing::Status::idle) {
    from.watermark = std::max(from.watermark, from.idle_through);
    from.idle_through = highest_;
  }
  if (before == slowest_ && from.watermark != before) find_slowest();
  return settle();
}

bool Watermark::pass_quiet_time(std::int64_t quiet_millis, std::int64_t timeout) {
  if (quiet_millis < timeout || !quiet_from_) quiet_from_ = highest_;
  if (quiet_millis < timeout) return false;
  const std::int64_t time = operators::later_by(*quiet_from_, quiet_millis);
  highest_ = std::max(highest_, time);
  if (time <= value_) return false;
  value_ = time;
  return true;
}

bool Watermark::release() {
  is_released_ = true;
  return settle();
}

void Watermark::find_slowest() {
  slowest_ = operators::end_of_time;
  for (const Feed& feed : feeds_) {
    if (!feed.moves_time) continue;
    for (const Sender& sender : feed.senders) slowest_ = std::min(slowest_, sender.watermark);
  }
}

bool Watermark::settle() {
  const std::int64_t time = is_released_ ? highest_ : std::min(highest_, slowest_);
  if (time <= value_) return false;
  value_ = time;
  return true;
}

Standing Watermark::with_upstream(Standing own) const {
  for (const Feed& feed : feeds_) {
    for (const Sender& sender : feed.senders) {
      if (sender.standing.status == Standing::Status::busy) return {};
      if (!feed.moves_time) continue;
      own.status = std::min(own.status, sender.standing.status);
      own.quiet_millis = std::min(own.quiet_millis, sender.standing.quiet_millis);
    }
  }
  return own;
}

std::int64_t Watermark::frontier(std::size_t feed) const {
  std::int64_t earliest = operators::end_of_time;
  for (const Sender& sender : feeds_[feed].senders) {
    if (sender.standing.status == Standing::Status::busy) earliest = std::min(earliest, sender.watermark);
  }
  return earliest;
}

std::optional<Watermark::Holder> Watermark::holder() const {
  if (value_ >= highest_) return std::nullopt;
  for (std::size_t feed = 0; feed < feeds_.size(); ++feed) {
    const std::vector<Sender>& senders = feeds_[feed].senders;
    const auto slowest = std::ranges::find(senders, slowest_, &Sender::watermark);
    if (feeds_[feed].moves_time && slowest != senders.end())
      return Holder{.feed = feed, .sender = static_cast<std::size_t>(slowest - senders.begin())};
  }
  return std::nullopt;
}

void Watermark::write(Buffer& out) const {
  out += static_cast<char>(is_closed_);
  packed::put_integer(out, value_);
  packed::put_integer(out, highest_);
  for (const Feed& feed : feeds_) {
    for (const Sender& sender : feed.senders) packed::put_integer(out, sender.watermark);
  }
}

void Watermark::read(std::string_view bytes) {
  packed::Reader reader(bytes);
  is_closed_ = reader.byte() != 0;
  value_ = reader.integer();
  highest_ = reader.integer();
  for (Feed& feed : feeds_) {
    for (Sender& sender : feed.senders) sender.watermark = reader.integer();
  }
  operators::require_sound(reader);
  find_slowest();
}

}  // namespace weir::runtime
