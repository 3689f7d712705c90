#include "library/event.hpp"

#include <fmt/format.h>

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

[[noreturn, gnu::cold]] void refuse_more_events() { throw std::length_error(too_many_events()); }

}  // namespace

v1::Metadata RowEvent::metadata() const {
  const Record& origin = *row_->origin;
  v1::Metadata metadata{.topic = origin.topic,
                        .partition = origin.partition,
                        .offset = origin.offset,
                        .timestamp = timestamp_of(row_->timestamp)};
  if (!origin.headers.empty()) {
    const std::span<v1::Header> headers = arena_of(memory).array<v1::Header>(origin.headers.size());
    for (std::size_t i = 0; i < headers.size(); ++i)
      headers[i] = {.name = origin.headers[i].name, .value = origin.headers[i].value};
    metadata.headers = headers;
  }
  if (row_->window)
    metadata.window = {.start = timestamp_of(row_->window->start), .end = timestamp_of(row_->window->end)};
  return metadata;
}

void RowEvent::emit_another(detail::Cell new_key, detail::Cell new_value) {
  // A range without end stops here.
  if (emitted_ == limits::children_per_record) refuse_more_events();
  if (emitted_ == 1) others_.clear();
  others_.push_back({new_key, new_value});
  ++emitted_;
}

std::span<const detail::Cell> RowEvent::columns_of(const Emitted& emitted, std::size_t key_count,
                                                   std::size_t members) {
  if (members == 0) return std::span(emitted).last(key_count + 1);
  const detail::Cell whole = emitted.back();
  if (key_count == 0 && !whole.is_null()) return {whole.cells, members};
  flat_.resize(key_count + members);
  if (key_count > 0) flat_.front() = emitted.front();
  for (std::size_t i = 0; i < members; ++i) flat_[key_count + i] = whole.is_null() ? whole : whole.items()[i];
  return flat_;
}

Verdict RowEvent::hand_on_all(const Row& like, std::size_t key_count, operators::Operator& next,
                              operators::Context& context, std::size_t members) {
  if (emitted_ == 0) return std::nullopt;
  const auto push = [&](const Emitted& emitted) {
    return next.push(row_of(columns_of(emitted, key_count, members), emitted, like), context);
  };
  if (emitted_ == 1) return push(first_);
  context.counts().children += emitted_;
  if (context.counts().children > limits::children_per_record)
    return Fault{.stage = FaultStage::expression, .message = too_many_events()};
  if (Verdict fault = push(first_)) return fault;
  for (const Emitted& other : others_) {
    if (Verdict fault = push(other)) return fault;
  }
  return std::nullopt;
}

}  // namespace weir::library
