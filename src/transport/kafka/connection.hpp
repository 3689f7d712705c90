#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "transport/kafka/admin.hpp"

namespace weir::kafka {

/// What a command needs in order to talk to the cluster on behalf of a group.
struct Connection {
  /// `given` must outlive this. Throws UsageError at a bad setting. See Settings for `worker_bytes`.
  Connection(const Options& given, StopCheck stop_check, std::optional<std::size_t> worker_bytes = {})
      : options(given),
        stop(std::move(stop_check)),
        settings(given, worker_bytes),
        diagnostics(settings),
        cluster(settings, diagnostics),
        admin(given, cluster, diagnostics, stop) {}

  /// Throws RunError.
  [[nodiscard]] Offsets group_offsets() const {
    return admin.insist("read the group's offsets", [&] { return cluster.offsets_of(options.group); });
  }

  const Options& options;
  const StopCheck stop;
  const Settings settings;
  Diagnostics diagnostics;
  const Cluster cluster;
  const Admin admin;
};

}  // namespace weir::kafka
