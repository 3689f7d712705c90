#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/script.hpp"
#include "runtime/task.hpp"
#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"

namespace weir::plan {
struct Plan;
}

namespace weir::runtime {

struct CompileOptions {
  /// Names the application, and so its default dead-letter topic.
  std::string group;
};

/// A compiled script. Immutable, so threads share it.
class Pipeline {
 public:
  /// Reads the schema files that the script names, and no data. Throws ScriptError.
  static Pipeline compile(const Script& script, const CompileOptions& options);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] std::span<const Warning> warnings() const;
  /// The schema files that were read.
  [[nodiscard]] std::span<const std::filesystem::path> files() const;
  /// The plan, for people.
  [[nodiscard]] std::string describe() const;

  /// A task for one partition of a topic that is read. The pipeline and the wiring must outlive it.
  [[nodiscard]] std::unique_ptr<Task> make_task(TopicId input, const Wiring& wiring) const;

 private:
  explicit Pipeline(std::shared_ptr<const plan::Plan> plan);

  std::shared_ptr<const plan::Plan> plan_;
  Topology topology_;
};

}  // namespace weir::runtime
