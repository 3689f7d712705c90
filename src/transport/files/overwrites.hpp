#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "runtime/topology.hpp"
#include "transport/files/input_file.hpp"
#include "transport/files/routes.hpp"

namespace weir::files {

/// Keeps outputs off the inputs, the protected files and one another. Threads may share it.
class OverwriteGuard {
 public:
  /// Throws UsageError if one of `outputs` is at fault. The arguments must outlive this.
  OverwriteGuard(std::span<const OutputRoute> outputs, const runtime::Topology& topology,
                 std::span<const InputFile> inputs, std::span<const std::filesystem::path> protected_files);

  /// The same for an output that is found to be needed during the run.
  void check(const OutputRoute& route) const { check(route, outputs_); }

 private:
  void check(const OutputRoute& route, std::span<const OutputRoute> others) const;

  std::span<const OutputRoute> outputs_;
  std::span<const InputFile> inputs_;
  std::span<const std::filesystem::path> protected_files_;
  std::optional<Target> console_;
};

}  // namespace weir::files
