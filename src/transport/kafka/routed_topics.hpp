#pragma once

#include <cstddef>
#include <expected>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/wiring.hpp"
#include "transport/kafka/admin.hpp"
#include "transport/kafka/layout.hpp"

namespace weir::kafka {

/// The topics that TOPIC_COLUMN has named in this process. Safe to use from any thread.
class RoutedTopics {
 public:
  /// A topic's rules, or why records cannot go there.
  using Opened = std::expected<runtime::TopicRules, std::string>;

  /// All must outlive this.
  RoutedTopics(const Layout& layout, const Admin& admin, Diagnostics& diagnostics)
      : layout_(layout), admin_(admin), diagnostics_(diagnostics), batch_limits_(layout.batch_limits) {}

  /// For Wiring::open_route. It waits out an outage, and throws Stopped or, for missing rights, RunError.
  [[nodiscard]] Opened open(runtime::TopicId sink, std::string_view name);

  /// Of a topic that is open.
  [[nodiscard]] int partition_count(std::string_view name) const;
  /// Of all that are.
  [[nodiscard]] Partitions partitions() const;
  /// The one after `name`, going round. Empty if none is open.
  [[nodiscard]] std::optional<std::string> next_after(std::string_view name) const;
  /// Those of the layout, widened by these topics.
  [[nodiscard]] BatchLimits batch_limits() const;

 private:
  struct Route {
    int partitions = 0;
    runtime::TopicRules rules;
    std::size_t batch_bytes = 0;
  };

  [[nodiscard]] std::optional<Opened> recall(std::string_view name) const;
  [[nodiscard]] Attempt<Route> prepare(NewTopic topic) const;

  const Layout& layout_;
  const Admin& admin_;
  Diagnostics& diagnostics_;
  /// Held while the cluster is asked, which must not hold up the topics that are open.
  std::mutex opening_;
  mutable std::mutex mutex_;
  std::map<std::string, Route, std::less<>> routes_;
  std::map<std::string, std::string, std::less<>> refusals_;
  BatchLimits batch_limits_;
};

}  // namespace weir::kafka
