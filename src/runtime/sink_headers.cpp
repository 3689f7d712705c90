#include "runtime/sink_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "runtime/lasting_headers.hpp"

namespace weir::runtime {
namespace {

template <class... Arguments>
std::string_view format_in(Arena& arena, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::memory_buffer text;
  fmt::format_to(std::back_inserter(text), format, std::forward<Arguments>(arguments)...);
  return arena.copy({text.data(), text.size()});
}

}  // namespace

SinkHeaders::SinkHeaders(const plan::Stream& stream, const plan::ToStream& sink)
    : computed_(stream.writing.headers_column ? &*stream.writing.headers_column : nullptr),
      lineage_(sink.lineage),
      keeps_key_schema_(sink.keeps_key_bytes),
      keeps_value_schema_(sink.keeps_value_bytes && stream.value.is_raw()) {}

Verdict SinkHeaders::add_computed(Value column, Arena& arena) {
  const std::span<const Value> items = column.as_items();
  const bool is_map = computed_->type.is(TypeKind::map);
  for (std::size_t i = 0; i < items.size(); i += is_map ? 2 : 1) {
    if (!is_map && items[i].is_null()) continue;
    const std::span<const Value> pair = is_map ? items.subspan(i, 2) : items[i].as_items();
    if (pair[0].is_null() || pair[0].as_text().contains('\0')) {
      return Fault{.stage = FaultStage::encode,
                   .message = fmt::format("a header's name in {} is null or holds a NUL",
                                          spell_name(computed_->name))};
    }
    Header& header = own_.emplace_back(arena.copy(pair[0].as_text()));
    if (!pair[1].is_null()) header.value = arena.copy(pair[1].as_text());
  }
  return std::nullopt;
}

Verdict SinkHeaders::combine(const Row& row, std::uint64_t ordinal, Arena& arena,
                             std::span<const Header>& out) {
  const Record& origin = *row.origin;
  own_.clear();
  if (computed_ != nullptr && !row.columns.back().is_null()) {
    if (Verdict fault = add_computed(row.columns.back(), arena)) return fault;
  }
  if (lineage_) {
    own_.push_back({.name = "weir.parent",
                    .value = format_in(arena, "{}/{}/{}", origin.topic, origin.partition, origin.offset)});
    own_.push_back({.name = "weir.index", .value = format_in(arena, "{}", ordinal)});
  }

  replaced_.clear();
  for (const Header& header : own_) replaced_.push_back(header.name);
  // A header that names a schema is true only of the bytes that it came with.
  if (!keeps_key_schema_ || !origin.key) replaced_.push_back(formats::key_schema_header);
  if (!keeps_value_schema_ || !origin.value) replaced_.push_back(formats::value_schema_header);
  std::ranges::sort(replaced_);
  const auto is_inherited = [&](const Header& header) {
    return !std::ranges::binary_search(replaced_, header.name);
  };

  const auto inherited = static_cast<std::size_t>(std::ranges::count_if(origin.headers, is_inherited));
  out = lasting_headers(origin, arena);
  if (inherited == origin.headers.size() && own_.empty()) return std::nullopt;
  const std::span<Header> headers = arena.array<Header>(inherited + own_.size());
  std::ranges::copy(own_, std::ranges::copy_if(out, headers.begin(), is_inherited).out);
  out = headers;
  return std::nullopt;
}

}  // namespace weir::runtime
