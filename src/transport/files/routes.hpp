#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"
#include "transport/files/file_transport.hpp"
#include "transport/files/row_style.hpp"
#include "transport/files/target.hpp"

namespace weir::files {

/// Whether a file may feed it.
inline bool can_be_fed(const runtime::Topic& topic) {
  return topic.is_read && !topic.is_literal() && !topic.is_internal();
}
/// Whether a file may receive it.
inline bool can_be_saved(const runtime::Topic& topic) { return topic.is_written() && !topic.is_internal(); }

struct InputRoute {
  std::optional<runtime::TopicId> topic;  ///< None for the replay.
  std::filesystem::path path;
  std::shared_ptr<ReadAhead> read_ahead;
};

/// For a run whose other topics come from elsewhere. Throws UsageError if the files do not fit the topology.
std::vector<InputRoute> plan_some_inputs(std::span<const TopicFile> files, const runtime::Topology& topology);

struct OutputRoute {
  /// None for the capture. For a routed topic, a sink that may send records to it.
  std::optional<runtime::TopicId> topic;
  /// The topic's name. Empty for the capture.
  std::string name;
  Target target;
  /// The user did not choose its name.
  bool is_default = false;
  /// Its topic is one that a TOPIC_COLUMN names, not one of the script's.
  bool is_routed = false;
};

/// Which file feeds or receives each topic.
struct Routes {
  std::vector<InputRoute> inputs;  ///< In the order of reading.
  std::vector<OutputRoute> outputs;
  /// By TopicId, for the topics that are written to row files. Routed records keep their sink's.
  std::vector<std::optional<RowStyle>> styles;
  /// For topics without an output.
  std::optional<std::filesystem::path> folder;

  /// Throws UsageError if the options do not fit the topology. Changes no file.
  static Routes plan(const Options& options, const runtime::Topology& topology);

  /// Only what concerns the topics' files.
  [[nodiscard]] runtime::Wiring wiring(const runtime::Topology& topology) const;

  /// The output that the user gave for a routed topic, if any.
  [[nodiscard]] const OutputRoute* find_routed(std::string_view name) const;
  /// The file in `folder` for what `sink` writes under a name. Throws RunError if it cannot be one.
  [[nodiscard]] OutputRoute default_route(runtime::TopicId sink, std::string_view name) const;
};

}  // namespace weir::files
