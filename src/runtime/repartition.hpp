#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "operators/operator.hpp"
#include "operators/specs.hpp"
#include "runtime/destination.hpp"
#include "runtime/sinks.hpp"
#include "runtime/watermark.hpp"

/// The records of a repartition topic. Each value begins with a format version, which task sent it and that
/// task's watermark. A row follows, with the place of the record that set it off, or else the task's
/// standing.
namespace weir::runtime {

/// Sends rows to the partition of their key.
class RepartitionSender final : public operators::Operator {
 public:
  /// `number` tells this task from all others that send to the topic. The references must outlive this.
  RepartitionSender(TopicId topic, const operators::Shape& shape, std::int64_t number, Outlet& outlet);

  Verdict push(const Row& row, operators::Context& context) override;

  /// No row that is in order will be earlier.
  void set_watermark(std::int64_t watermark) { watermark_ = watermark; }
  /// Tells every partition where the task stands, if that has changed or it is time to say so again.
  void announce(Standing standing, std::int64_t now, Output& out);

 private:
  void begin_value(bool has_row);

  TopicId topic_;
  const operators::Shape& shape_;
  std::int64_t number_;
  Outlet& outlet_;
  std::int32_t partitions_;
  std::int64_t heartbeat_millis_;
  std::int64_t watermark_ = operators::start_of_time;
  Buffer bytes_;

  // What every partition has last heard.
  std::int64_t announced_watermark_ = operators::start_of_time;
  std::optional<Standing::Status> announced_status_;
  std::int64_t announced_at_ = 0;
};

/// What a record of a repartition topic says before any row.
struct Envelope {
  std::size_t sender = 0;
  std::int64_t watermark = 0;
  Standing standing;
  /// Absent if it has none.
  std::optional<std::string_view> row;
  std::int64_t timestamp = 0;
};

/// Empty if weir did not write the record. Throws RunError if a later version did.
std::optional<Envelope> open_envelope(const Record& record, std::size_t senders);

/// Fills `row`, whose origin then is `origin` and whose columns are `columns`. False if the bytes are
/// malformed.
[[nodiscard]] bool read_row(const Record& record, const Envelope& envelope, const operators::Shape& shape,
                            std::span<Value> columns, Arena& arena, Record& origin, Row& row);

}  // namespace weir::runtime
