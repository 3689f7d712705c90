#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "runtime/run.hpp"
#include "runtime/topology.hpp"
#include "transport/kafka/bookmark.hpp"
#include "transport/kafka/row_file.hpp"

namespace weir::kafka {

/// Rows that come from no topic, and which of them are still to be written. It knows no client.
class Load {
 public:
  virtual ~Load() = default;

  /// The topic whose task takes the rows.
  [[nodiscard]] virtual runtime::TopicId topic() const = 0;
  /// The same in all processes that could write these rows. It ends their transactional id.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether the rows are gone unless this process writes them.
  [[nodiscard]] virtual bool is_fleeting() const = 0;

  /// Drops the rows that the bookmarks show to be written, and gives their number. Throws RunError if the
  /// bookmarks do not fit the rows, or if a stop is requested first.
  virtual std::uint64_t catch_up(const Bookmarks& bookmarks) = 0;
  /// The first rows that are not written. It waits only a moment, so there may be none. They last until
  /// the next call of this or of catch_up().
  [[nodiscard]] virtual std::span<const InputRow> pending() = 0;
  /// What to commit with the first `count` of those.
  [[nodiscard]] virtual Bookmarks bookmarks_after(std::size_t count) const = 0;
  [[nodiscard]] virtual bool is_complete() const = 0;

  /// Tells the user where things stand, once this run has written `written` rows and will write no more.
  /// Throws RunError if the load is incomplete and that is a failure.
  virtual void conclude(std::uint64_t written) const = 0;
};

/// Who loads.
struct LoadIdentity {
  std::string group;
  /// The process's name across restarts.
  std::string instance;
  /// Never used again.
  std::string writer;
};

// The topology, the file and the run must outlive the result.

std::unique_ptr<Load> load_literals(const runtime::Topology& topology, runtime::TopicId topic,
                                    LoadIdentity identity);
std::unique_ptr<Load> load_file(const runtime::Topology& topology, RowFile& file, LoadIdentity identity,
                                runtime::Run& run);

}  // namespace weir::kafka
