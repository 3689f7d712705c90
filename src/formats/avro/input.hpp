#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/avro/model.hpp"
#include "formats/common/wire.hpp"

namespace weir::formats::avro {

/// The pieces of Avro's binary encoding. Each checks what it reads, whether or not a column wants it.
class Input : public WireReading {
 public:
  void begin(std::string_view data, Arena& memory) {
    WireReading::start(data, memory);
    empty_items_ = 0;
  }

  bool boolean(bool& value) {
    std::uint8_t byte = 0;
    if (!little_endian(byte)) return false;
    value = byte != 0;
    return byte <= 1 || fail_boolean(byte);
  }

  [[gnu::always_inline]] bool bytes(std::string_view& value) {
    std::int64_t size = 0;
    return zigzag(size) && take(size, value);
  }

  /// Which of a union's branches, or of an enum's symbols, follows.
  bool index(const Node& node, std::size_t& position) {
    std::int64_t number = 0;
    if (!zigzag(number)) return false;
    position = static_cast<std::size_t>(number);
    return position < (node.is(Kind::choice) ? node.branches.size() : node.symbols.size()) ||
           fail_index(node, number);
  }

  /// The number of items in the next block of an array or a map. Zero ends it.
  bool block(const Node& node, std::size_t& count);

  /// Passes over one value.
  bool skip(const Node& node);

 private:
  bool skip_items(const Node& node);
  bool skip_fields(const Node& node);
  [[gnu::cold]] bool fail_boolean(unsigned byte);
  [[gnu::cold]] bool fail_index(const Node& node, std::int64_t number);

  std::size_t empty_items_ = 0;
};

}  // namespace weir::formats::avro
