#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "base/record.hpp"
#include "runtime/tally.hpp"
#include "runtime/topology.hpp"

namespace weir::runtime {

/// Any record that a task writes. Its bytes lie in the input record or in the Output that holds it.
struct OutputRecord {
  TopicId topic = 0;
  /// The step whose result it is. Absent for a dead letter, and for a record of an internal topic.
  std::optional<StepId> result_of;
  /// If not empty, the topic that the record goes to instead. It has the wiring of `topic`.
  std::string_view routed_to;
  /// The partition of the record that caused it. Records without a key follow it, to keep their order.
  std::int32_t source_partition = 0;
  /// Set for an internal topic. Otherwise the transport chooses.
  std::optional<std::int32_t> partition;
  /// Absent where the topic would refuse the source's: the transport then uses the present time.
  std::optional<std::int64_t> timestamp;

  // Filled if the topic's wiring asks for records.
  Bytes key;
  Bytes value;
  std::span<const Header> headers;
  /// The bytes at the end of a windowed key. They play no part in choosing its partition.
  std::uint8_t window_bytes = 0;

  /// Filled if the topic's wiring asks for rows: one row of a row file, without its line end.
  std::string_view row;
};

/// A line of JSON from PRINT or a bare SELECT.
struct ConsoleRow {
  StepId step = 0;
  std::string_view json;
};

/// A dead letter among an Output's records, whatever form it has there.
struct LetterNote {
  StepId step = 0;
  FaultStage stage = FaultStage::decode;
  std::string_view error;
  std::string_view path;
  std::string_view json;  ///< The whole letter.
};

/// What tasks made of a batch of records. The batch's bytes must outlive it, until clear().
struct Output {
  std::vector<OutputRecord> records;
  std::vector<ConsoleRow> console;
  std::vector<LetterNote> letters;
  Tally tally;
  /// With Wiring::fail_on_error: which record was bad, and why.
  std::optional<std::string> failure;
  Arena arena;

  void clear() {
    records.clear();
    console.clear();
    letters.clear();
    tally.clear();
    failure.reset();
    arena.reset();
  }
};

}  // namespace weir::runtime
