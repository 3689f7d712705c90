#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"
#include "transport/files/file_transport.hpp"
#include "transport/files/input_file.hpp"
#include "transport/files/target.hpp"

namespace weir::files {

struct InputRoute {
  std::optional<runtime::TopicId> topic;  ///< None for the replay.
  std::filesystem::path path;
};

struct OutputRoute {
  std::optional<runtime::TopicId> topic;  ///< None for the capture.
  Target target;
  /// The user did not choose its name.
  bool is_default = false;
};

/// Which file feeds or receives each topic.
struct Routes {
  std::vector<InputRoute> inputs;  ///< In the order of reading.
  std::vector<OutputRoute> outputs;

  /// Throws UsageError if the options do not fit the topology. Changes no file.
  static Routes plan(const Options& options, const runtime::Topology& topology);

  [[nodiscard]] runtime::Wiring wiring(const runtime::Topology& topology) const;

  /// Throws UsageError if an output would overwrite an input, a protected file or another output.
  void refuse_overwrites(const runtime::Topology& topology, std::span<const InputFile> files,
                         std::span<const std::filesystem::path> protected_files) const;
};

}  // namespace weir::files
