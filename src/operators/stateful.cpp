#include "operators/stateful.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "operators/aggregation.hpp"
#include "operators/custom.hpp"
#include "operators/foreign_key_join.hpp"
#include "operators/look_back.hpp"
#include "operators/recognition.hpp"
#include "operators/regrouping.hpp"
#include "operators/stream_join.hpp"
#include "operators/table_joins.hpp"
#include "operators/table_passes.hpp"
#include "state/storage.hpp"

namespace weir::operators {

Stateful::Stateful(const Site& site) : site_(site), columns_(site.output.columns.size()) {
  if (const Bytes stored = site.shard.get(sequence_key)) {
    packed::Reader reader(*stored);
    sequence_ = written_sequence_ = reader.integer();
    require_sound(reader);
  }
}

Verdict Stateful::push_right(const Row& /*row*/, Context& /*context*/) { std::unreachable(); }

Verdict Stateful::take_in_order(const Row& /*row*/, Context& /*context*/) { std::unreachable(); }

std::optional<Firing> Stateful::fire(Context& /*context*/) {
  shard().take_due();
  return std::nullopt;
}

void Stateful::write_down() {
  if (std::exchange(written_sequence_, sequence_) == sequence_) return;
  Buffer bytes;
  packed::put_integer(bytes, sequence_);
  shard().put(sequence_key, bytes.view(), state::never);
}

Verdict Stateful::refuse_size(std::size_t bytes) const {
  if (bytes <= site_.max_entry_bytes) return std::nullopt;
  return Fault{.stage = FaultStage::produce,
               .message = fmt::format("the state for this key would take {}, more than the limit of {}",
                                      count_of(bytes, "byte"), with_commas(site_.max_entry_bytes))};
}

Verdict Stateful::put(std::string_view key, std::string_view value, std::int64_t due, Context& context) {
  context.counts().kept = true;
  if (Verdict fault = refuse_size(key.size() + value.size())) return fault;
  shard().put(key, value, due);
  return std::nullopt;
}

Verdict Stateful::put_item(std::string_view list, std::string_view key, std::string_view value,
                           std::int64_t due, Context& context) {
  context.counts().kept = true;
  if (Verdict fault = refuse_size(list.size() + key.size() + value.size())) return fault;
  shard().put_item(list, key, value, due);
  return std::nullopt;
}

Row Stateful::made_row(std::int64_t timestamp, std::optional<Window> window, bool is_deletion) {
  if (is_deletion) std::ranges::fill(columns().subspan(site_.output.key_count), Value());
  return {.columns = columns_, .timestamp = timestamp, .window = window, .null_value = is_deletion};
}

std::unique_ptr<Stateful> make_stateful(const Spec& spec, const Site& site) {
  return std::visit([&](const auto& known) { return make_operator(known, site); }, spec);
}

void pack_key(Buffer& out, const Row& row, const Shape& shape) {
  packed::put_key(out, row.columns, shape.keys());
  if (!shape.window) return;
  const Window window = row.window.value_or(Window());
  packed::put_integer(out, window.start);
  if (!shape.window->size_millis) packed::put_integer(out, window.end);
}

std::optional<Window> unpack_key(packed::Reader& reader, const Shape& shape, std::span<Value> columns,
                                 Arena& arena) {
  reader.key(shape.keys(), columns, arena);
  std::optional<Window> window;
  if (shape.window) {
    const std::int64_t start = reader.integer();
    const std::optional<std::int64_t> size = shape.window->size_millis;
    window = Window{.start = start, .end = size ? later_by(start, *size) : reader.integer()};
  }
  require_sound(reader);
  return window;
}

void require_sound(const packed::Reader& reader) {
  if (!reader.is_sound()) throw state::CorruptState("the stored state of a query is malformed");
}

}  // namespace weir::operators
