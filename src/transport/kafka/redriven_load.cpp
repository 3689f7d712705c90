#include "transport/kafka/redriven_load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/redrive_topic.hpp"

namespace weir::kafka {
namespace {

constexpr std::size_t held_bytes = 16 * limits::mib;

class RedrivenLoad final : public Load {
 public:
  RedrivenLoad(std::unique_ptr<Load> load, std::string key, const RedriveTopic& entries,
               const RedriveExtent& extent, std::string writer)
      : load_(std::move(load)),
        key_(std::move(key)),
        entries_(entries),
        extent_(extent),
        writer_(std::move(writer)) {}

  [[nodiscard]] runtime::TopicId topic() const override { return load_->topic(); }
  [[nodiscard]] std::string name() const override { return load_->name(); }
  [[nodiscard]] bool is_fleeting() const override { return load_->is_fleeting(); }
  [[nodiscard]] bool is_complete() const override { return load_->is_complete(); }

  std::uint64_t catch_up(const Bookmarks& bookmarks) override {
    const std::int64_t next = redrive_mark_in(bookmarks, key_).next_in(extent_);
    unread_ = std::max(unread_, next);
    std::ptrdiff_t dropped = 0;
    for (; !held_.empty() && held_.front().offset < next; held_.pop_front()) ++dropped;
    rows_.erase(rows_.begin(), rows_.begin() + dropped);
    if (dropped > 0 && bookmarks.at(key_).writer == writer_) written_ += static_cast<std::uint64_t>(dropped);
    return static_cast<std::uint64_t>(dropped) + load_->catch_up(bookmarks);
  }

  [[nodiscard]] std::span<const InputRow> pending() override {
    if (rows_.empty() && unread_ < extent_.end) read_more();
    return rows_.empty() ? load_->pending() : std::span<const InputRow>(rows_);
  }

  [[nodiscard]] Bookmarks bookmarks_after(std::size_t count) const override {
    if (rows_.empty()) return load_->bookmarks_after(count);
    const Bookmark bookmark{.rows = static_cast<std::uint64_t>(held_.at(count - 1).offset + 1),
                            .fingerprint = extent_.log,
                            .writer = writer_};
    return {{key_, bookmark}};
  }

  void conclude(std::uint64_t written) const override {
    if (written_ > 0) log::info(fmt::format("took in {}", count_of(written_, "redriven row")));
    load_->conclude(written - std::min(written, written_));
  }

 private:
  struct Held {
    std::int64_t offset = 0;
    runtime::Redelivery again;
  };

  void read_more() {
    arena_.reset();
    std::int64_t stopped_at = extent_.end;
    entries_.read(unread_, reader_, [&](std::int64_t offset, const runtime::Redelivery& entry) {
      if (arena_.used() >= held_bytes || offset >= extent_.end) {
        stopped_at = offset;
        return false;
      }
      if (entry.record.is_row && redrive_bookmark(entry.record.topic, entry.record.file) == key_) {
        const Held& held = held_.emplace_back(offset, runtime::copy_of(entry, arena_));
        rows_.push_back({.record = held.again.record, .again = &held.again});
      }
      return true;
    });
    unread_ = stopped_at;
  }

  std::unique_ptr<Load> load_;
  std::string key_;
  const RedriveTopic& entries_;
  RedriveExtent extent_;
  std::string writer_;
  redrive::EntryReader reader_;

  /// Where the entries after the held ones begin.
  std::int64_t unread_ = 0;
  Arena arena_;
  std::deque<Held> held_;
  std::vector<InputRow> rows_;  // of those
  std::uint64_t written_ = 0;
};

}  // namespace

std::string file_bookmark(std::string_view topic, std::string_view file) {
  return fmt::format("file/{}/{}", topic, file.substr(file.rfind('/') + 1));
}

std::string redrive_bookmark(std::string_view topic, std::string_view file) {
  return fmt::format("redrive/{}/{}", topic, file.substr(file.rfind('/') + 1));
}

std::unique_ptr<Load> with_redriven_rows(std::unique_ptr<Load> load, const std::string& topic,
                                         const std::string& file, const RedriveTopic& entries,
                                         std::string writer) {
  const std::optional<RedriveExtent> extent = entries.extent();
  if (!extent || load->is_fleeting()) return load;
  return std::make_unique<RedrivenLoad>(std::move(load), redrive_bookmark(topic, file), entries, *extent,
                                        std::move(writer));
}

}  // namespace weir::kafka
