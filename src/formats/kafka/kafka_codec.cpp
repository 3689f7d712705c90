#include "formats/kafka/kafka_codec.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace weir::formats {
namespace {

/// The bytes of a number, or 0 for text.
std::size_t width_of(const Type& type) {
  if (!type.is_numeric()) return 0;
  return type.is(TypeKind::integer) ? 4 : 8;
}

class KafkaDecoder final : public Decoder {
 public:
  explicit KafkaDecoder(Type type) : type_(std::move(type)), width_(width_of(type_)) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& /*arena*/) override {
    const std::string_view bytes = payload.bytes();
    return width_ == 0 ? decode_text(bytes, columns.front()) : decode_number(bytes, columns.front());
  }

 private:
  Verdict decode_text(std::string_view bytes, Value& out) const {
    if (type_.is(TypeKind::string) && !utf8::is_valid(bytes)) {
      return Fault{.message = fmt::format("a KAFKA STRING is UTF-8, and byte {} of {} is not",
                                          utf8::valid_prefix(bytes), quote(bytes))};
    }
    out = Value::of_text(bytes);
    return std::nullopt;
  }

  Verdict decode_number(std::string_view bytes, Value& out) const {
    if (bytes.size() != width_) {
      return Fault{.message = fmt::format("a KAFKA {} is {} binary bytes, found {}: {}", type_.to_string(),
                                          width_, count_of(bytes.size(), "byte"), quote(bytes))};
    }
    std::uint64_t bits = 0;
    for (const char byte : bytes) bits = (bits << 8U) | static_cast<unsigned char>(byte);
    switch (type_.kind()) {
      case TypeKind::integer: out = Value::of_integer(static_cast<std::int32_t>(bits)); break;
      case TypeKind::bigint: out = Value::of_integer(static_cast<std::int64_t>(bits)); break;
      default: out = Value::of_double(std::bit_cast<double>(bits));
    }
    return std::nullopt;
  }

  Type type_;
  std::size_t width_;
};

class KafkaEncoder final : public Encoder {
 public:
  explicit KafkaEncoder(const Type& type)
      : width_(width_of(type)), is_double_(type.is(TypeKind::double_precision)) {}

  Verdict encode(std::span<const Value> columns, Bytes& out) override {
    out = bytes_of(columns.front());
    return std::nullopt;
  }

 private:
  Bytes bytes_of(Value value) {
    if (value.is_null()) return std::nullopt;
    if (width_ == 0) return value.as_text();
    std::uint64_t bits = is_double_ ? std::bit_cast<std::uint64_t>(value.as_double())
                                    : static_cast<std::uint64_t>(value.as_integer());
    for (std::size_t i = width_; i-- > 0; bits >>= 8U) bytes_[i] = static_cast<char>(bits);
    return std::string_view(bytes_.data(), width_);
  }

  std::size_t width_;
  bool is_double_;
  std::array<char, 8> bytes_{};
};

}  // namespace

std::unique_ptr<Decoder> make_kafka_decoder(const Type& type) { return std::make_unique<KafkaDecoder>(type); }
std::unique_ptr<Encoder> make_kafka_encoder(const Type& type) { return std::make_unique<KafkaEncoder>(type); }

}  // namespace weir::formats
