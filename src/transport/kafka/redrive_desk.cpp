#include "transport/kafka/redrive_desk.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "transport/kafka/group_record.hpp"
#include "transport/kafka/log_reader.hpp"
#include "transport/kafka/manifest_log.hpp"
#include "transport/kafka/redrive_sender.hpp"
#include "transport/kafka/redriven_load.hpp"

namespace weir::kafka {
namespace {

using commit::RedriveMark;

redrive::Status status_of(std::int64_t entry, const std::optional<RedriveMark>& mark,
                          const RedriveExtent& extent) {
  using enum redrive::Status;
  if (!mark) return unknown;
  if (mark->next_in(extent) <= entry) return pending;
  return entry < mark->passed_over ? unknown : done;
}

class Desk final : public RedriveDesk {
 public:
  Desk(const Options& options, const runtime::Topology& topology, StopCheck stop)
      : connection_(options, std::move(stop)), admin_(connection_.admin), topic_(connection_, topology) {
    admin_.connect();
  }

  void choose_topics(std::span<const std::string> topics, bool is_needed) override {
    for (const std::string& topic : topics) {
      if (!is_valid_topic_name(topic)) throw UsageError(quote(topic) + " is not a valid topic name");
      const std::optional<Offsets> ends = ends_of(topic);
      if (ends) ends_.insert(ends->begin(), ends->end());
      if (!ends && is_needed)
        throw admin_.missing("dead-letter topic", topic, "name the script, or the topic with --topic");
    }
  }

  void take_over() override {
    ManifestLog manifest(connection_);
    if (manifest.look_up(/*is_needed=*/false) && manifest.read().state() != GroupState::open)
      throw group_is_finished(connection_.options, "a redrive needs it to run");
    sender_.emplace(connection_, topic_);
  }

  void read_sent(const std::function<void(const runtime::Redelivery&, redrive::Status)>& take) override {
    offsets_ = connection_.group_offsets();
    // A sender must wait for the last one's markers. A list must not wait for a dead one's transaction.
    topic_.insist(sender_ ? Mark::end : Mark::stable_end);
    if (sender_) topic_.require_usable();
    connection_.diagnostics.started();
    const RedriveExtent extent = topic_.extent().value_or(RedriveExtent());
    redrive::EntryReader reader;
    topic_.read(0, reader, [&](std::int64_t offset, const runtime::Redelivery& entry) {
      take(entry, status_of(offset, mark_of(entry.record), extent));
      return true;
    });
  }

  void read_letters(const std::function<void(const Record&)>& take) override {
    for (const auto& [partition, end] : ends_) read(partition, end.offset, take);
  }

  [[nodiscard]] std::string obstacle(const Record& record) override {
    if (record.is_row) return obstacle_to_row(record);
    if (mark_of(record)) return "";
    const std::string group = quote(connection_.options.group);
    if (offsets_.contains({std::string(record.topic), record.partition})) {
      return fmt::format(
          "another tool has set the offsets of group {}; run the script once before you redrive", group);
    }
    return fmt::format("group {} has not read its partition of topic {}", group, quote(record.topic));
  }

  [[nodiscard]] bool send(const runtime::Redelivery& again) override { return sender_.value().send(again); }
  void finish() override { sender_.value().finish(); }

 private:
  /// Of the partitions that hold records. Empty if the topic does not exist.
  [[nodiscard]] std::optional<Offsets> ends_of(const std::string& topic) const {
    const std::string action = "look up topic " + quote(topic);
    const PartitionCounts counts = admin_.require(action, admin_.partition_counts({topic}));
    if (counts.empty()) return std::nullopt;
    const Partitions partitions = partitions_of(topic, counts.at(topic));
    Offsets ends = admin_.require(action, admin_.offsets_at(Mark::end, partitions));
    const Offsets starts = admin_.require(action, admin_.offsets_at(Mark::start, partitions));
    std::erase_if(ends, [&](const auto& end) { return starts.at(end.first).offset >= end.second.offset; });
    return ends;
  }

  void read(const Partition& partition, std::int64_t end, const std::function<void(const Record&)>& take) {
    admin_.require("read " + describe(partition), log_.read(partition, end, [&](const Record& record) {
      take(record);
      return true;
    }));
  }

  /// Empty if nothing of weir's says how far the record's partition has come.
  [[nodiscard]] std::optional<RedriveMark> mark_of(const Record& record) {
    if (record.is_row) return redrive_mark_in(bookmarks(), redrive_bookmark(record.topic, record.file));
    const auto found = offsets_.find({std::string(record.topic), record.partition});
    return found == offsets_.end() ? std::nullopt : RedriveMark::of_stamp(found->second.stamp);
  }

  [[nodiscard]] std::string obstacle_to_row(const Record& record) {
    if (bookmarks().contains(file_bookmark(record.topic, record.file))) return "";
    return fmt::format(
        "group {} has loaded no file of that name for topic {}; if the row came through a pipe, load it "
        "again",
        quote(connection_.options.group), quote(record.topic));
  }

  /// Read when first needed, so that a group which loads no file needs no right to them.
  const Bookmarks& bookmarks() {
    if (bookmarks_) return *bookmarks_;
    Bookmarks& all = bookmarks_.emplace();
    const Offsets ends = ends_of(bookmark_topic(connection_.options.group)).value_or(Offsets());
    for (const auto& [partition, end] : ends) {
      read(partition, end.offset, [&](const Record& record) {
        if (const std::optional<Bookmark> bookmark = Bookmark::decode(record.value.value_or("")))
          all[std::string(record.key.value_or(""))] = *bookmark;
      });
    }
    return all;
  }

  Connection connection_;
  const Admin& admin_;
  RedriveTopic topic_;
  LogReader log_{connection_.settings, connection_.diagnostics, connection_.stop};
  Offsets ends_;
  Offsets offsets_;
  std::optional<Bookmarks> bookmarks_;
  std::optional<RedriveSender> sender_;
};

}  // namespace

std::unique_ptr<RedriveDesk> open_redrive_desk(const Options& options, const runtime::Topology& topology,
                                               std::function<bool()> stop) {
  return std::make_unique<Desk>(options, topology, std::move(stop));
}

}  // namespace weir::kafka
