#include "runtime/repartition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/lasting_headers.hpp"
#include "runtime/topic_rules.hpp"
#include "types/packed.hpp"

namespace weir::runtime {
namespace {

/// Neither text nor a registry's frame begins so.
constexpr std::uint8_t magic = 0xF7;
constexpr std::uint8_t format_version = 1;

constexpr unsigned null_key_flag = 1;
constexpr unsigned null_value_flag = 2;
constexpr unsigned window_flag = 4;

/// A task that has caught up repeats so this often, or less often if that would make more records a second.
constexpr std::int64_t least_heartbeat_millis = 1000;
constexpr std::int64_t heartbeats_per_second = 1000;

std::int64_t heartbeat_millis_for(TopicId topic, const Placement& placement) {
  const std::int64_t links = std::ranges::fold_left(placement.senders[topic], std::int64_t{0}, std::plus()) *
                             placement.partitions[topic];
  return std::max(least_heartbeat_millis, links * 1000 / heartbeats_per_second);
}

}  // namespace

RepartitionSender::RepartitionSender(TopicId topic, const operators::Shape& shape, std::int64_t number,
                                     Outlet& outlet)
    : topic_(topic),
      shape_(shape),
      number_(number),
      outlet_(outlet),
      partitions_(outlet.wiring.placement.partitions[topic]),
      heartbeat_millis_(heartbeat_millis_for(topic, outlet.wiring.placement)) {}

void RepartitionSender::begin_value(bool has_row) {
  bytes_.clear();
  bytes_ += static_cast<char>(magic);
  bytes_ += static_cast<char>(format_version);
  bytes_ += static_cast<char>(has_row);
  packed::put_integer(bytes_, number_);
  packed::put_integer(bytes_, watermark_);
}

Verdict RepartitionSender::push(const Row& row, operators::Context& context) {
  bytes_.clear();
  packed::put_key(bytes_, row.columns, shape_.keys());
  const std::int32_t partition = partition_of_key(bytes_.view(), partitions_);

  const Record& origin = *row.origin;
  begin_value(/*has_row=*/true);
  packed::put_integer(bytes_, row.timestamp);
  bytes_ += static_cast<char>((row.null_key ? null_key_flag : 0) | (row.null_value ? null_value_flag : 0) |
                              (row.window ? window_flag : 0));
  if (row.window) {
    packed::put_integer(bytes_, row.window->start);
    packed::put_integer(bytes_, row.window->end);
  }
  packed::put_text(bytes_, origin.topic);
  packed::put_integer(bytes_, origin.partition);
  packed::put_integer(bytes_, origin.offset);
  packed::put_text(bytes_, origin.file);
  packed::put_integer(bytes_, origin.line);
  packed::put(bytes_, row.columns, row.null_value ? shape_.keys() : std::span(shape_.columns));

  Output& out = *outlet_.output;
  OutputRecord& record = out.records.emplace_back();
  record.topic = topic_;
  record.partition = partition;
  record.value = out.arena.copy(bytes_.view());
  record.headers = lasting_headers(origin, out.arena);
  announced_status_.reset();
  context.counts().kept = true;
  Verdict fault = count_bytes(size_of(record), context);
  if (!fault)
    fault = find_refusal(outlet_.wiring.topics[topic_].rules, outlet_.topology.topics[topic_].name, record);
  if (fault) out.records.pop_back();
  return fault;
}

void RepartitionSender::announce(Standing standing, std::int64_t now, Output& out) {
  // Whoever starts afresh downstream takes every sender to be busy, so only that goes without repeating.
  const bool is_busy = standing.status == Standing::Status::busy;
  const bool is_due = !is_busy && (now - announced_at_ >= heartbeat_millis_ || now < announced_at_);
  if (!is_due && watermark_ == announced_watermark_ && standing.status == announced_status_) return;
  announced_watermark_ = watermark_;
  announced_status_ = standing.status;
  announced_at_ = now;

  begin_value(/*has_row=*/false);
  bytes_ += static_cast<char>(standing.status);
  packed::put_integer(bytes_, standing.quiet_millis);
  const std::string_view value = out.arena.copy(bytes_.view());
  for (std::int32_t partition = 0; partition < partitions_; ++partition)
    out.records.push_back({.topic = topic_, .partition = partition, .timestamp = now, .value = value});
}

std::optional<Envelope> open_envelope(const Record& record, std::size_t senders) {
  packed::Reader reader(record.value.value_or(""));
  if (reader.byte() != magic) return std::nullopt;
  const std::uint8_t version = reader.byte();
  if (version > format_version) {
    throw RunError(fmt::format("the topic {} has records of format {}, and this weir knows only {}",
                               quote(record.topic), version, format_version),
                   "a later version of weir wrote them: run that one");
  }
  const bool has_row = reader.byte() != 0;
  Envelope envelope{.sender = static_cast<std::size_t>(reader.integer()), .watermark = reader.integer()};
  if (has_row) {
    envelope.timestamp = reader.integer();
    envelope.row = reader.rest();
  } else {
    envelope.standing.status = std::min(static_cast<Standing::Status>(reader.byte()), Standing::Status::idle);
    envelope.standing.quiet_millis = reader.integer();
  }
  return reader.is_sound() && envelope.sender < senders ? std::optional(envelope) : std::nullopt;
}

bool read_row(const Record& record, const Envelope& envelope, const operators::Shape& shape,
              std::span<Value> columns, Arena& arena, Record& origin, Row& row) {
  packed::Reader reader(*envelope.row);
  const unsigned flags = reader.byte();
  row = {.columns = columns,
         .timestamp = envelope.timestamp,
         .null_key = (flags & null_key_flag) != 0,
         .null_value = (flags & null_value_flag) != 0,
         .origin = &origin};
  if ((flags & window_flag) != 0) row.window = Window{.start = reader.integer(), .end = reader.integer()};
  origin = {.topic = reader.text(),
            .partition = static_cast<std::int32_t>(reader.integer()),
            .offset = reader.integer(),
            .timestamp = envelope.timestamp,
            .headers = record.headers,
            .file = reader.text(),
            .line = reader.integer()};
  if (row.null_value) std::ranges::fill(columns, Value());
  reader.values(row.null_value ? shape.keys() : std::span(shape.columns), columns, arena);
  return reader.is_sound() && reader.rest().empty();
}

}  // namespace weir::runtime
