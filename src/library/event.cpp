#include "library/event.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::library {
namespace {

v1::Timestamp timestamp_of(std::int64_t millis) { return v1::Timestamp(v1::Duration(millis)); }

std::string too_many_events() {
  return fmt::format("the record is split into more events than the limit of {}",
                     with_commas(limits::children_per_record));
}

}  // namespace

v1::Metadata RowEvent::metadata() const {
  const Record& origin = *row_->origin;
  v1::Metadata metadata{.topic = origin.topic,
                        .partition = origin.partition,
                        .offset = origin.offset,
                        .timestamp = timestamp_of(row_->timestamp)};
  if (!origin.headers.empty()) {
    const std::span<v1::Header> headers = arena_of(*memory).array<v1::Header>(origin.headers.size());
    for (std::size_t i = 0; i < headers.size(); ++i)
      headers[i] = {.name = origin.headers[i].name, .value = origin.headers[i].value};
    metadata.headers = headers;
  }
  if (row_->window)
    metadata.window = {.start = timestamp_of(row_->window->start), .end = timestamp_of(row_->window->end)};
  return metadata;
}

void RowEvent::emit(detail::Cell new_key, detail::Cell new_value) {
  // A range without end stops here.
  if (emitted_.size() == limits::children_per_record) throw std::length_error(too_many_events());
  emitted_.push_back({value_of(new_key), value_of(new_value)});
}

Verdict RowEvent::hand_on(Row like, std::size_t key_count, operators::Operator& next,
                          operators::Context& context, std::size_t members) {
  if (emitted_.size() > 1) context.counts().children += emitted_.size();
  if (context.counts().children > limits::children_per_record)
    return Fault{.stage = FaultStage::expression, .message = too_many_events()};
  for (const std::array<Value, 2>& columns : emitted_) {
    like.null_key = columns.front().is_null();
    like.null_value = columns.back().is_null();
    if (members == 0) {
      like.columns = std::span(columns).last(key_count + 1);
    } else if (key_count == 0 && !like.null_value) {
      like.columns = columns.back().as_items();
    } else {
      flat_.assign(key_count + members, Value());
      std::copy_n(columns.begin(), key_count, flat_.begin());
      if (!like.null_value)
        std::ranges::copy(columns.back().as_items(), std::span(flat_).subspan(key_count).begin());
      like.columns = flat_;
    }
    if (Verdict fault = next.push(like, context)) return fault;
  }
  return std::nullopt;
}

}  // namespace weir::library
