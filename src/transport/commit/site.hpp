#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "base/record.hpp"
#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"
#include "state/storage.hpp"
#include "transport/commit/committer.hpp"

namespace weir::commit {

/// Where a crew's records come from.
class Feed {
 public:
  static constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

  virtual ~Feed() = default;

  /// Asks for no more of the partition. What is on its way may still be handed in, until resume().
  virtual void pause(const Partition& partition) = 0;
  /// The partition's next record must be the first one from `from` on, and its end must be told anew.
  virtual void resume(const Partition& partition, const Position& from) = 0;
  /// The first offset that this run does not read, once that is fixed. It then stays as it is.
  [[nodiscard]] virtual std::int64_t limit(const Partition& partition) const = 0;
};

/// Reads the committed records of one partition of a changelog. No call waits.
class ChangelogReader {
 public:
  struct Entry {
    std::int64_t offset = 0;
    /// It is no record: all that can be read for now lies before `offset`.
    bool is_end = false;
    std::string_view key;
    Bytes value;
  };

  virtual ~ChangelogReader() = default;

  /// Empty if nothing has arrived. The bytes last until the next call.
  [[nodiscard]] virtual std::optional<Entry> next() = 0;
  /// It will give nothing more, and the restore must begin again.
  [[nodiscard]] virtual bool has_failed() const = 0;
};

class Changelogs {
 public:
  struct Extent {
    std::int64_t start = 0;
    /// The high watermark. Committed records may lie behind another's open transaction.
    std::int64_t end = 0;
    std::string log_id;
    /// How long the log keeps a deletion.
    std::int64_t tombstone_millis = 0;
  };
  struct Restored {
    runtime::TopicId changelog = 0;
    std::int32_t partition = 0;
    std::uint64_t records = 0;
    /// Where the disk had come to. Absent if it was of no use.
    std::optional<std::int64_t> tail_from;
  };

  virtual ~Changelogs() = default;

  /// Empty if it cannot be had just now.
  [[nodiscard]] virtual std::optional<Extent> extent(runtime::TopicId changelog, std::int32_t partition) = 0;
  /// There is one reader of a partition at a time.
  [[nodiscard]] virtual std::unique_ptr<ChangelogReader> read(runtime::TopicId changelog,
                                                              std::int32_t partition, std::int64_t from) = 0;
  /// A shard is up to date with a log that is not empty.
  virtual void note(const Restored& restored) = 0;
};

class RedriveLog;

/// All that a crew works with, which must outlive it. Its only clock is the wiring's.
struct Site {
  static constexpr std::size_t most_queue_bytes = 32 * limits::mib;

  const runtime::Pipeline& pipeline;
  const runtime::Wiring& wiring;
  runtime::Run& run;
  state::Storage& storage;
  Committer& committer;
  Feed& feed;
  Changelogs& changelogs;
  /// Absent unless the run has an end.
  std::optional<runtime::Ending> ending;
  /// The end is that of a load, which may be live and never come.
  bool may_go_on = false;
  /// What may be queued before the inputs with more than an equal share of it are paused. So the queues hold
  /// at most twice this, and a batch.
  std::size_t queue_bytes = most_queue_bytes;
  /// Null if no record is ever redriven.
  RedriveLog* redrive = nullptr;
};

/// What became of a slice of work. Of several, the greatest counts.
enum class Pace : std::uint8_t {
  /// Nothing is left to do.
  done,
  /// It waits for something other than input, so call again soon.
  waiting,
  /// Call again at once.
  working,
};

}  // namespace weir::commit
