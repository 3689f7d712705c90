#include "formats/avro/input.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "base/text.hpp"

namespace weir::formats::avro {

bool Input::block(const Node& node, std::size_t& count) {
  std::int64_t number = 0;
  if (!zigzag(number)) return false;
  // A negative count is followed by the size of the block.
  if (number < 0 && number != std::numeric_limits<std::int64_t>::min()) {
    number = -number;
    std::string_view items;
    if (!bytes(items)) return false;
    go_to({items.begin(), rest().end()});
  }
  count = static_cast<std::size_t>(number);
  if (node.is(Kind::map) || node.item->takes_bytes) return can_hold(number);
  if (count > max_empty_items - empty_items_) {
    return fail_malformed(
        fmt::format("the record has more array elements that take no bytes than the limit of {}",
                    with_commas(max_empty_items)));
  }
  empty_items_ += count;
  return true;
}

bool Input::skip(const Node& node) {
  std::int64_t number = 0;
  std::string_view text;
  std::size_t position = 0;
  bool flag = false;
  switch (node.kind) {
    case Kind::null: return true;
    case Kind::boolean: return boolean(flag);
    case Kind::int32: return zigzag_within<std::int32_t>(number);
    case Kind::int64: return zigzag(number);
    case Kind::float32: return take(sizeof(float), text);
    case Kind::float64: return take(sizeof(double), text);
    case Kind::bytes:
    case Kind::string: return bytes(text);
    case Kind::fixed: return take(node.size, text);
    case Kind::enumeration: return index(node, position);
    case Kind::array:
    case Kind::map: return skip_items(node);
    case Kind::record: return skip_fields(node);
    case Kind::choice: return index(node, position) && skip(*node.branches[position]);
  }
  std::unreachable();
}

bool Input::skip_items(const Node& node) {
  if (!descend()) return false;
  std::size_t count = 0;
  while (block(node, count)) {
    if (count == 0) {
      ascend();
      return true;
    }
    for (std::string_view key; count > 0; --count) {
      if ((node.is(Kind::map) && !bytes(key)) || !skip(*node.item)) return false;
    }
  }
  return false;
}

bool Input::skip_fields(const Node& node) {
  if (!node.takes_bytes) return true;
  if (!descend() || !spend(node.fields.size())) return false;
  for (const Member& field : node.fields) {
    if (!skip(*field.type)) return false;
  }
  ascend();
  return true;
}

bool Input::fail_boolean(unsigned byte) {
  return fail_malformed(fmt::format("a boolean is the byte {}, not 0 or 1", byte));
}

bool Input::fail_index(const Node& node, std::int64_t number) {
  return fail_malformed(fmt::format("the {} has no {} number {}", node.describe(),
                                    node.is(Kind::choice) ? "branch" : "symbol", number));
}

}  // namespace weir::formats::avro
