#include "runtime/stream_reader.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/rules.hpp"

namespace weir::runtime {
Verdict StreamReader::read(const Record& record, Incoming& incoming, Row& row) {
  if (const std::size_t size = incoming.value.bytes().size(); size > limits::record_bytes) {
    return Fault{.message = fmt::format("the value has {}, more than the limit of {}", count_of(size, "byte"),
                                        describe_bytes(limits::record_bytes))};
  }
  row = {.columns = columns_, .timestamp = record.timestamp, .origin = &record};
  if (Verdict fault = decoder_for(record).decode(record, incoming, columns_, row)) return fault;
  if (!stream_.not_null.empty() || !stream_.checks.empty()) {
    if (Verdict fault = enforce_rules(stream_, row, incoming.arena)) return fault;
  }
  return stream_.event_time ? stamp(*stream_.event_time, incoming.arena, row) : std::nullopt;
}

}  // namespace weir::runtime
