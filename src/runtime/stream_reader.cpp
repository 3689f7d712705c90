#include "runtime/stream_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "operators/event_time.hpp"
#include "runtime/rules.hpp"

namespace weir::runtime {

StreamReader::StreamReader(const plan::Stream& stream, formats::SchemaStore* schemas,
                           std::int64_t (*wall_clock)())
    : stream_(stream),
      schemas_(schemas),
      wall_clock_(wall_clock),
      asks_only_for_values_(
          stream.checks.empty() &&
          std::ranges::all_of(stream.not_null,
                              [&](std::size_t column) { return column >= stream.key.columns.size(); })),
      columns_(stream.column_count()) {}

inline bool StreamReader::may_break_rules(const Row& row, const SourceDecoder& decoder) const {
  if (row.null_value) return true;
  if (asks_only_for_values_ && decoder.gave_whole_value()) return false;
  for (const std::size_t column : stream_.not_null) {
    if (row.columns[column].is_null()) return true;
  }
  return !stream_.checks.empty();
}

Verdict StreamReader::read(const Record& record, Incoming& incoming, Row& row) {
  if (const std::size_t size = incoming.value.bytes().size(); size > limits::record_bytes) {
    return Fault{.message = fmt::format("the value has {}, more than the limit of {}", count_of(size, "byte"),
                                        describe_bytes(limits::record_bytes))};
  }
  row = {.columns = columns_, .timestamp = record.timestamp, .origin = &record};
  SourceDecoder& decoder = decoder_for(record);
  if (Verdict fault = decoder.decode(record, incoming, columns_, row)) return fault;
  if (may_break_rules(row, decoder)) {
    if (Verdict fault = enforce_rules(stream_, row, incoming.arena)) return fault;
  }
  if (stream_.table && std::ranges::all_of(row.columns.first(stream_.key.columns.size()), &Value::is_null))
      [[unlikely]]
    return Fault{.stage = FaultStage::key, .message = "a table's row needs a key, and this one's is null"};
  return stream_.event_time || stream_.time.max_future_skew ? find_time(row, incoming.arena) : std::nullopt;
}

Verdict StreamReader::find_time(Row& row, Arena& arena) const {
  if (stream_.event_time) {
    // A deletion seldom has the column, and then goes by the record's own time.
    Verdict fault = stamp(*stream_.event_time, arena, row);
    if (fault && !(stream_.table && row.null_value)) return fault;
  }
  if (!stream_.time.max_future_skew) return std::nullopt;
  const std::int64_t now = wall_clock_();
  if (row.timestamp <= operators::later_by(now, *stream_.time.max_future_skew)) return std::nullopt;
  return Fault{
      .stage = FaultStage::time,
      .message = fmt::format("the event time lies {} ms in the future, and MAX_FUTURE_SKEW allows {}",
                             with_commas(row.timestamp - now), with_commas(*stream_.time.max_future_skew))};
}

}  // namespace weir::runtime
