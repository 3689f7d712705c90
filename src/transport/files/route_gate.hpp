#pragma once

#include <cstddef>
#include <expected>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/wiring.hpp"
#include "transport/files/overwrites.hpp"
#include "transport/files/routes.hpp"

namespace weir::files {

/// Decides whether records may go to a topic that a TOPIC_COLUMN names. Threads may share it.
class RouteGate {
 public:
  /// Both must outlive this.
  RouteGate(const Routes& routes, const OverwriteGuard& guard) : routes_(routes), guard_(guard) {}

  /// As Wiring::open_route. The file itself is opened when its first record is delivered.
  std::expected<runtime::TopicRules, std::string> open(runtime::TopicId sink, std::string_view name);

 private:
  [[nodiscard]] bool may_share_file(runtime::TopicId a, runtime::TopicId b) const;

  const Routes& routes_;
  const OverwriteGuard& guard_;
  std::mutex mutex_;
  std::map<std::string, runtime::TopicId, std::less<>> names_;  // with the first sink to ask
};

}  // namespace weir::files
