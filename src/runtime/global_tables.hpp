#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/pipeline.hpp"
#include "state/storage.hpp"

namespace weir::operators {
class SharedTable;
}

namespace weir::runtime {

/// A process's copies of the GLOBAL tables, which all its tasks share. They have no changelog: each run
/// reads them again. Safe to use from any thread.
class GlobalTables {
 public:
  /// Both must outlive this.
  GlobalTables(const Pipeline& pipeline, state::Storage& storage);
  GlobalTables(const GlobalTables&) = delete;
  GlobalTables& operator=(const GlobalTables&) = delete;
  GlobalTables(GlobalTables&&) = delete;
  GlobalTables& operator=(GlobalTables&&) = delete;
  ~GlobalTables();

  /// Takes a record of a global topic. A bad one is passed over: the topic's own task dead-letters it.
  void apply(TopicId topic, const Record& record);
  /// Spills to the disk if the storage is over its budget. apply() does so too.
  void relieve();

  /// For tasks. `copy` is a position in the plan's list.
  [[nodiscard]] operators::SharedTable& table(std::size_t copy);

 private:
  struct Copy;

  state::Storage& storage_;
  std::mutex feeding_;
  std::atomic<unsigned> applied_ = 0;
  std::vector<std::unique_ptr<Copy>> copies_;
};

}  // namespace weir::runtime
