#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "formats/common/layout.hpp"
#include "formats/common/wire.hpp"
#include "formats/thrift/model.hpp"

/// The pieces of both protocols. A codec keeps to one, so the branch between them is always foreseen.
namespace weir::formats::thrift {

/// The start of a list, a set or a map.
struct Container {
  std::size_t count = 0;
  Wire key = Wire::stop;
  Wire item = Wire::stop;
};

/// Which of a struct's fields the data has had.
class SeenFields {
 public:
  explicit SeenFields(std::span<std::uint64_t> words) : words_(words) {}
  void add(std::size_t position) { words_[position / 64] |= std::uint64_t{1} << (position % 64); }
  [[nodiscard]] bool has(std::size_t position) const {
    return ((words_[position / 64] >> (position % 64)) & 1U) != 0;
  }

 private:
  std::span<std::uint64_t> words_;
};

class Input : public WireReading {
 public:
  explicit Input(ThriftProtocol protocol) : is_compact_(protocol == ThriftProtocol::compact) {}

  void begin(std::string_view data, Arena& memory) {
    WireReading::start(data, memory);
    header_boolean_.reset();
  }

  /// A point to come back to.
  struct Place {
    std::string_view data;
    std::optional<bool> header_boolean;
  };
  [[nodiscard]] Place place() const { return {.data = rest(), .header_boolean = header_boolean_}; }
  void resume(Place at) {
    go_to(at.data);
    header_boolean_ = at.header_boolean;
  }

  bool boolean(bool& value);

  [[gnu::always_inline]] bool integer(Wire wire, std::int64_t& number) {
    if (wire == Wire::int64) return is_compact_ ? zigzag(number) : big_endian(number);
    if (wire == Wire::int32) return narrow<std::int32_t>(number);
    if (wire == Wire::int16) return narrow<std::int16_t>(number);
    std::uint8_t byte = 0;
    if (!little_endian(byte)) return false;
    number = byte < 0x80 ? byte : byte - 0x100;
    return true;
  }

  bool real(double& number) {
    std::uint64_t bits = 0;
    if (!(is_compact_ ? little_endian(bits) : big_endian(bits))) return false;
    number = std::bit_cast<double>(bits);
    return true;
  }

  [[gnu::always_inline]] bool bytes(std::string_view& value) {
    std::int64_t count = 0;
    return size(count) && take(count, value);
  }

  bool uuid(std::string_view& value) { return take(16, value); }

  /// Fails unless its items are of the node's types.
  bool container(const Node& node, Container& header);

  /// Reads a struct. Calls `on_field(position)` to read each field that the node has, and passes over
  /// others. Once it has found all that are required, it calls `on_end(seen)`.
  template <class OnField, class OnEnd>
  bool fields(const Node& node, OnField on_field, OnEnd on_end) {
    std::uint64_t word = 0;
    const std::span<std::uint64_t> words =
        node.fields.size() <= 64 ? std::span<std::uint64_t>(&word, 1) : many_words(node);
    if (words.empty()) return false;
    SeenFields seen(words);
    std::size_t next = 0;
    std::size_t count = 0;
    for (FieldHeader header; field_header(header);) {
      if (header.wire == Wire::stop) return check_fields(node, seen, count) && on_end(seen);
      ++count;
      // Fields mostly come in the order that they were declared in.
      const std::size_t position = next < node.fields.size() && node.fields[next].id == header.id
                                       ? next
                                       : position_of(node, header.id);
      if (position == node.fields.size()) {
        if (!skip(header.wire)) return false;
        continue;
      }
      const Member& field = node.fields[position];
      if (!expect(*field.type, header.wire) || !on_field(position)) return fail_within(field.name);
      seen.add(position);
      next = position + 1;
    }
    return false;
  }

  /// Passes over a value, and checks it against the IDL.
  bool check(const Node& node);

 private:
  struct FieldHeader {
    Wire wire = Wire::stop;
    std::int64_t id = 0;
  };

  template <class Integer>
  [[gnu::always_inline]] bool narrow(std::int64_t& number) {
    if (is_compact_) return zigzag_within<Integer>(number);
    Integer fixed = 0;
    if (!big_endian(fixed)) return false;
    number = fixed;
    return true;
  }

  [[gnu::always_inline]] bool size(std::int64_t& count) {
    if (!is_compact_) return narrow<std::int32_t>(count);
    std::uint64_t bits = 0;
    if (!varint(bits)) return false;
    count = static_cast<std::int64_t>(bits);
    return true;
  }

  /// `header` holds the struct's previous one.
  bool field_header(FieldHeader& header);
  bool container_header(Wire wire, Container& header);
  bool compact_header(Wire wire, std::int64_t& count, unsigned& key, unsigned& item);
  bool to_wire(unsigned code, Wire& wire);
  bool expect(const Node& node, Wire found) { return node.wire == found || fail_wire(node, found); }
  bool check_fields(const Node& node, SeenFields seen, std::size_t count);
  bool check_items(const Node& node);
  /// Empty on a fault.
  std::span<std::uint64_t> many_words(const Node& node);
  /// The number of fields if there is none.
  static std::size_t position_of(const Node& node, std::int64_t id);

  /// Passes over a value that the IDL does not know.
  bool skip(Wire wire);
  bool skip_fields();
  bool skip_items(Wire wire);
  [[gnu::cold]] bool fail_wire(const Node& node, Wire found);

  bool is_compact_;
  /// The compact protocol puts a field's truth value in its header.
  std::optional<bool> header_boolean_;
};

class Output : public WireWriting {
 public:
  explicit Output(ThriftProtocol protocol) : is_compact_(protocol == ThriftProtocol::compact) {}

  void begin() {
    WireWriting::start();
    boolean_header_.reset();
  }

  /// `previous` is the id of the struct's last field so far, or zero. The value follows.
  void field_header(const Member& field, std::int16_t& previous);
  void end_fields() { out += '\0'; }
  void container(const Node& node, std::size_t count);
  void boolean(bool value);
  void integer(Wire wire, std::int64_t number);
  void real(double number);
  void bytes(std::string_view value);
  void constant(const Node& node, const Constant& value);

 private:
  void size(std::size_t count);

  bool is_compact_;
  /// Where the header of a compact field lies that still lacks its truth value.
  std::optional<std::size_t> boolean_header_;
};

}  // namespace weir::formats::thrift
