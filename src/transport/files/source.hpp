#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "base/record.hpp"
#include "runtime/local_state.hpp"
#include "runtime/pipeline.hpp"
#include "runtime/topology.hpp"
#include "transport/files/input_file.hpp"
#include "transport/files/row_forms.hpp"
#include "transport/files/row_reader.hpp"

namespace weir::files {

/// Records in input order, with the memory that they borrow from. Reused from one read to the next.
struct Batch {
  struct Entry {
    runtime::TopicId topic = 0;
    Record record;
  };
  /// Why an entry could not be read as a record.
  struct Rejection {
    std::size_t entry = 0;
    Fault fault;
  };

  std::vector<Entry> entries;
  std::vector<Rejection> rejections;  ///< In the order of their entries.
  RowChunk chunk;
  Arena arena;
};

/// The records of one file. One thread reads it at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// Replaces the batch's records with the next ones, which may be none. False at the end.
  /// They borrow from the batch, the file, the forms and the topology, so they outlive the source.
  virtual bool read(Batch& batch) = 0;
  /// Whether it ended at a request to stop.
  [[nodiscard]] virtual bool interrupted() const = 0;
};

/// Whether the time of a row that has no TIMESTAMP column is its arrival. If not, it is 0.
inline bool is_timed_by_arrival(const InputFile& file, const runtime::Topic& topic) {
  return file.is_standard_input() || (!file.is_regular() && topic.timed_by);
}

/// What one reading of a record file gives.
enum class Pass : std::uint8_t {
  whole,
  /// The records of the topics that load first.
  first,
  /// All the others, and the lines that are not records.
  rest,
};

// Both read the start of the file, so they wait for a pipe. `progress` counts a regular file's bytes.

std::unique_ptr<Source> open_row_file(const InputFile& file, const runtime::Topology& topology,
                                      runtime::TopicId topic, RowForms& forms,
                                      std::atomic<std::uint64_t>& progress);

/// Skips and reports the records of topics that are not read, and of those `fed_by_rows`.
std::unique_ptr<Source> open_record_file(const InputFile& file, const runtime::Topology& topology,
                                         std::vector<runtime::TopicId> fed_by_rows, Pass pass,
                                         RowForms& forms, std::atomic<std::uint64_t>& progress);

/// Reads a regular record file through, for the partitions of the records that open_record_file() would give.
void find_partitions(const InputFile& file, const runtime::Topology& topology,
                     std::vector<runtime::TopicId> fed_by_rows, runtime::LocalPartitions& partitions);

/// The records that stand for a script's INSERT ... VALUES.
std::unique_ptr<Source> open_literal_rows(const runtime::Topology& topology, runtime::TopicId topic);

struct TimedSource {
  std::unique_ptr<Source> source;  ///< Of a row file.
  /// Without one, the records' own timestamps count.
  std::unique_ptr<runtime::EventClock> clock;
};

/// Keeps each source's order, and always takes the earliest of their next records. Ties go to the first.
std::unique_ptr<Source> merge_by_time(std::vector<TimedSource> inputs);

}  // namespace weir::files
