#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "transport/kafka/load.hpp"
#include "transport/kafka/read_ahead.hpp"
#include "transport/kafka/redriven_load.hpp"

namespace weir::kafka {
namespace {

/// What is offered for one commit, beyond one batch.
constexpr std::size_t held_bytes = 16 * limits::mib;

/// A file's rows are held until they are committed, so that neither it nor a pipe is ever read twice.
class FileLoad final : public Load {
 public:
  FileLoad(const runtime::Topic& topic, RowFile& file, LoadIdentity identity, runtime::Run& run)
      : file_(file),
        facts_(file.facts()),
        identity_(std::move(identity)),
        run_(run),
        key_(facts_.lasting_name ? file_bookmark(topic.name, *facts_.lasting_name)
                                 : fmt::format("pipe/{}/{}", topic.name, identity_.instance)),
        source_(file, run.progress().done) {
    run.progress().total += facts_.bytes;
    if (facts_.lasting_name) return;
    log::info(fmt::format("{} cannot be read again, so this load cannot resume if it is interrupted",
                          printable(facts_.name)));
  }

  [[nodiscard]] runtime::TopicId topic() const override { return facts_.topic; }
  [[nodiscard]] std::string name() const override { return "load-" + Fingerprint::of(key_); }
  [[nodiscard]] bool is_fleeting() const override { return !facts_.lasting_name; }

  std::uint64_t catch_up(const Bookmarks& bookmarks) override {
    const auto found = bookmarks.find(key_);
    if (found == bookmarks.end()) return 0;
    const Bookmark& bookmark = found->second;
    if (is_fleeting() && bookmark.writer != identity_.writer) return 0;  // that was another pipe
    if (bookmark.rows < done_) return 0;  // readers see a commit a little after it is made

    const std::uint64_t before = done_;
    while (done_ < bookmark.rows) {
      if (rows_.empty() && !take(timing::tick) && source_.ended()) throw changed(bookmark);
      drop(std::min<std::size_t>(rows_.size(), bookmark.rows - done_));
      if (done_ < bookmark.rows && run_.stop_requested()) {
        throw RunError(fmt::format("stopped while checking the loaded part of {}", printable(facts_.name)));
      }
    }
    if (fingerprint_ != bookmark.fingerprint) throw changed(bookmark);
    return done_ - before;
  }

  [[nodiscard]] std::span<const InputRow> pending() override {
    if (is_fleeting() && run_.stop_requested()) file_.cut_short();
    while (bytes_ < held_bytes && take(rows_.empty() ? timing::tick : Millis{0})) {
    }
    if (rows_.empty()) complete_ = source_.ended();
    return rows_;
  }

  [[nodiscard]] Bookmarks bookmarks_after(std::size_t count) const override {
    const Bookmark bookmark{
        .rows = done_ + count, .fingerprint = fingerprints_.at(count - 1), .writer = identity_.writer};
    return {{key_, bookmark}};
  }

  [[nodiscard]] bool is_complete() const override { return complete_; }

  void conclude(std::uint64_t written) const override {
    const std::string name = printable(facts_.name);
    if (!complete_) {
      throw RunError(fmt::format("stopped before the end of {}, after {}", name, count_of(done_, "row")),
                     is_fleeting() ? "later rows were read, but are not known to be written"
                                   : "run the same command again to go on from there");
    }
    if (written == done_) {
      log::info(fmt::format("loaded {} from {}", count_of(written, "row"), name));
    } else if (written == 0) {
      log::info(fmt::format("{} is already loaded: group {} has its {}, so there is nothing to do", name,
                            quote(identity_.group), count_of(done_, "row")));
    } else {
      log::info(fmt::format("loaded {} from {}; group {} had the other {} already", count_of(written, "row"),
                            name, quote(identity_.group), with_commas(done_ - written)));
    }
  }

 private:
  struct Held {
    std::shared_ptr<const void> memory;
    std::size_t bytes = 0;
    /// The number of its last row, from 1.
    std::uint64_t last = 0;
  };

  bool take(Millis wait) {
    std::optional<ReadAhead::Piece> piece = source_.take(wait);
    if (!piece) return false;
    rows_.insert(rows_.end(), piece->batch.rows.begin(), piece->batch.rows.end());
    fingerprints_.insert(fingerprints_.end(), piece->fingerprints.begin(), piece->fingerprints.end());
    held_.push_back(
        {.memory = std::move(piece->batch.memory), .bytes = piece->bytes, .last = done_ + rows_.size()});
    bytes_ += piece->bytes;
    return true;
  }

  void drop(std::size_t count) {
    if (count == 0) return;
    done_ += count;
    fingerprint_ = fingerprints_[count - 1];
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(count));
    fingerprints_.erase(fingerprints_.begin(), fingerprints_.begin() + static_cast<std::ptrdiff_t>(count));
    for (; !held_.empty() && held_.front().last <= done_; held_.pop_front()) bytes_ -= held_.front().bytes;
  }

  [[nodiscard]] RunError changed(const Bookmark& bookmark) const {
    return RunError(
        fmt::format("{} has changed: group {} has loaded {} from a file named {}, and this one {}",
                    printable(facts_.name), quote(identity_.group), count_of(bookmark.rows, "row"),
                    quote(facts_.lasting_name.value_or("")),
                    done_ < bookmark.rows ? "has fewer" : "starts with others"),
        "to go on, put those rows back; to load all of this file as new rows, rename it or use another "
        "--group");
  }

  RowFile& file_;
  const RowFile::Facts& facts_;
  LoadIdentity identity_;
  runtime::Run& run_;
  std::string key_;

  // The rows that are written.
  std::uint64_t done_ = 0;
  std::uint64_t fingerprint_ = 0;
  bool complete_ = false;

  // The next ones.
  std::vector<InputRow> rows_;
  std::vector<std::uint64_t> fingerprints_;
  std::deque<Held> held_;
  std::size_t bytes_ = 0;

  ReadAhead source_;
};

}  // namespace

std::unique_ptr<Load> load_file(const runtime::Topology& topology, RowFile& file, LoadIdentity identity,
                                runtime::Run& run) {
  return std::make_unique<FileLoad>(topology.topics[file.facts().topic], file, std::move(identity), run);
}

}  // namespace weir::kafka
