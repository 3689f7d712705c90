#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/buffer.hpp"
#include "base/byte_order.hpp"
#include "base/limits.hpp"
#include "base/record.hpp"
#include "base/utf8.hpp"
#include "formats/common/coercion.hpp"
#include "formats/common/payload.hpp"
#include "formats/common/reading.hpp"
#include "formats/common/varint.hpp"

/// What the codecs of binary formats share.
namespace weir::formats {

/// A decode that moves through bytes. A step that gives false has left a `decode` fault.
class WireReading : public Reading {
 public:
  void start(std::string_view bytes, Arena& arena) {
    Reading::start(arena);
    go_to(bytes);
    depth_ = 0;
  }

  [[nodiscard]] std::size_t left() const { return static_cast<std::size_t>(end_ - at_); }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  void go_to(std::string_view bytes) {
    at_ = bytes.begin();
    end_ = bytes.end();
  }

  /// Moves past the next byte if it is this one.
  bool accept(char byte) {
    if (at_ == end_ || *at_ != byte) return false;
    ++at_;
    return true;
  }

  template <class Integer>
  bool little_endian(Integer& number) {
    if (left() < sizeof number) return fail_cut_short();
    number = load_little_endian<Integer>(at_);
    at_ += sizeof number;
    return true;
  }

  template <class Integer>
  bool big_endian(Integer& number) {
    if (left() < sizeof number) return fail_cut_short();
    number = load_big_endian<Integer>(at_);
    at_ += sizeof number;
    return true;
  }

  [[gnu::always_inline]] bool varint(std::uint64_t& number) {
    const char* at = at_;
    const std::optional<std::uint64_t> read = varint::read(at, end_);
    if (!read) return fail_varint();
    at_ = at;
    number = *read;
    return true;
  }

  [[gnu::always_inline]] bool zigzag(std::int64_t& number) {
    std::uint64_t bits = 0;
    if (!varint(bits)) return false;
    number = varint::from_zigzag(bits);
    return true;
  }

  /// As zigzag(), for a number that must fit a narrower type.
  template <class Integer>
  [[gnu::always_inline]] bool zigzag_within(std::int64_t& number) {
    return zigzag(number) && (number == static_cast<Integer>(number) || fail_width(number, sizeof(Integer)));
  }

  /// `size` is as the data gave it, so it may be negative.
  bool take(std::int64_t size, std::string_view& bytes) {
    if (static_cast<std::uint64_t>(size) > left()) return fail_length(size);
    bytes = {at_, static_cast<std::size_t>(size)};
    at_ += size;
    return true;
  }

  /// Whether this many items of at least one byte each can follow.
  bool can_hold(std::int64_t count) {
    return static_cast<std::uint64_t>(count) <= left() || fail_count(count);
  }

  bool check_utf8(std::string_view text) {
    return is_short_ascii(text) || utf8::is_valid(text) || fail_utf8(text);
  }

  /// Around each level of data whose depth no column's type bounds.
  bool descend() { return ++depth_ <= limits::binary_depth || fail_depth(); }
  void ascend() { --depth_; }

  /// Leaves a `type` fault if the value has no counterpart.
  bool coerce(const Coercion& coercion, Value& value) {
    const Value given = std::exchange(value, coercion(value, arena()));
    return !value.is_null() || fail(FaultStage::type, coercion.describe_failure(given));
  }

  /// Fails if bytes are left over.
  bool finish() { return at_ == end_ || fail_trailing(); }

  [[gnu::cold]] bool fail_malformed(std::string message);

 private:
  /// Most text is, and a call to the vector code would cost more than it saves.
  static bool is_short_ascii(std::string_view text) {
    const std::size_t size = text.size();
    if (size > 64) return false;
    std::uint64_t bits = 0;
    if (size >= 8) {
      for (std::size_t i = 0; i + 8 < size; i += 8) bits |= load_little_endian<std::uint64_t>(&text[i]);
      bits |= load_little_endian<std::uint64_t>(&text[size - 8]);
    } else if (size >= 4) {
      bits =
          load_little_endian<std::uint32_t>(text.begin()) | load_little_endian<std::uint32_t>(text.end() - 4);
    } else if (size > 0) {
      bits = static_cast<unsigned char>(text.front() | text[size / 2] | text.back());
    }
    return (bits & 0x8080'8080'8080'8080U) == 0;
  }

  [[gnu::cold]] bool fail_cut_short();
  [[gnu::cold]] bool fail_varint();
  [[gnu::cold]] bool fail_width(std::int64_t number, std::size_t bytes);
  [[gnu::cold]] bool fail_length(std::int64_t size);
  [[gnu::cold]] bool fail_count(std::int64_t count);
  [[gnu::cold]] bool fail_utf8(std::string_view text);
  [[gnu::cold]] bool fail_depth();
  [[gnu::cold]] bool fail_trailing();

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  std::size_t depth_ = 0;
};

/// For a hint, once the bytes have failed to be something else.
bool is_json_document(Payload& payload);

/// An encode that fills a buffer. A step that gives false has left an `encode` fault.
class WireWriting : public FaultTrail {
 public:
  Buffer out;

  void start() {
    out.clear();
    arena_.reset();
  }

  bool coerce(const Coercion& coercion, Value& value) {
    if (coercion.is_identity()) return true;
    const Value given = std::exchange(value, coercion(value, arena_));
    return !value.is_null() || refuse(coercion.describe_failure(given));
  }

  bool write_uuid(std::string_view text);

  void zigzag(std::int64_t number) { varint::append(out, varint::to_zigzag(number)); }

  /// Asked after each item, so that a huge result is given up early.
  bool check_size() { return out.view().size() <= limits::record_bytes || fail_size(); }

  /// What Encoder::encode gives, once the value has been `written` or has failed.
  Verdict finish(bool written, Bytes& bytes) {
    if (!written || !check_size()) return take_fault();
    bytes = out.view();
    return std::nullopt;
  }

  [[gnu::cold]] bool refuse(std::string message);

 private:
  [[gnu::cold]] bool fail_size();

  Arena arena_;
};

}  // namespace weir::formats
