#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "redrive/entry.hpp"
#include "transport/commit/redrive_mark.hpp"
#include "transport/kafka/connection.hpp"

namespace weir::kafka {

using commit::RedriveExtent;

/// A group's redrive topic, which need not exist. Only extent() and read() are for more than one thread.
class RedriveTopic {
 public:
  /// Gives whether it wants more. The entry's bytes last for the call.
  using Take = std::function<bool(std::int64_t offset, const runtime::Redelivery& entry)>;

  /// The connection must outlive this. A topic of that name which the script has is not the redrive topic.
  RedriveTopic(Connection& connection, const runtime::Topology& topology);

  [[nodiscard]] const Partition& partition() const { return partition_; }
  /// Whether the group can have such a topic.
  [[nodiscard]] bool is_possible() const { return is_possible_; }

  /// Asks the cluster for its extent, up to `end`. The topic counts as missing if it has no entry yet,
  /// if it is another's that happens to have the name, or if weir may not see or read it.
  [[nodiscard]] Attempt<void> look(Mark end = Mark::stable_end);
  /// The same, but repeated for a while. Throws RunError.
  void insist(Mark end = Mark::stable_end);
  /// To be called often.
  void look_if_due();
  /// As of the last look. Empty if there is no such topic.
  [[nodiscard]] std::optional<RedriveExtent> extent() const;

  /// Hands over the entries of that extent from an offset on. Throws RunError.
  void read(std::int64_t from, redrive::EntryReader& reader, const Take& take) const;
  /// Throws RunError if the last look found a topic that is another's, or that weir may not read.
  void require_usable() const;

 private:
  enum class Content : std::uint8_t { none, entries, foreign, unreadable };

  [[nodiscard]] Attempt<std::optional<RedriveExtent>> measure(Mark end);
  /// Goes by the first record.
  [[nodiscard]] Attempt<Content> examine(const RedriveExtent& extent) const;
  [[nodiscard]] std::string_view flaw() const;

  Connection& connection_;
  Partition partition_;
  bool is_possible_;
  Content content_ = Content::none;
  /// What that was found in.
  RedriveExtent examined_;
  bool has_warned_ = false;
  Deadline due_{timing::cluster_check};
  mutable std::mutex mutex_;
  std::optional<RedriveExtent> extent_;
};

}  // namespace weir::kafka
