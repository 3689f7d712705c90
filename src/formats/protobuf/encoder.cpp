#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/common/reading.hpp"
#include "formats/protobuf/codecs.hpp"
#include "formats/protobuf/encoding_plan.hpp"
#include "formats/protobuf/well_known.hpp"
#include "formats/protobuf/wire.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::formats::protobuf {
namespace {

Value value_for(const Step& step, std::span<const Value> row) {
  if (!step.column) return {};
  const Value value = row[*step.column];
  return step.member && !value.is_null() ? value.as_items()[*step.member] : value;
}

/// Looks back only for the one member of each oneof that is set.
const Step* earlier_member(std::span<const Step> earlier, const Step& step, std::span<const Value> row) {
  for (const Step& other : earlier) {
    if (other.field->oneof == step.field->oneof && !value_for(other, row).is_null()) return &other;
  }
  return nullptr;
}

class MessageEncoder final : public Encoder {
 public:
  MessageEncoder(MessagePtr message, const Type& root, bool is_bare)
      : message_(std::move(message)), steps_(plan_encoding(*message_, root.fields())), is_bare_(is_bare) {}

  Verdict encode(std::span<const Value> columns, Bytes& out) override {
    out = std::nullopt;
    if (is_bare_ && columns.front().is_null()) return std::nullopt;
    bytes_.clear();
    arena_.reset();
    if (!write_fields(steps_, is_bare_ ? columns.front().as_items() : columns)) return trail_.take_fault();
    out = bytes_.view();
    return std::nullopt;
  }

 private:
  bool write_fields(std::span<const Step> steps, std::span<const Value> row) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Step& step = steps[i];
      const Value value = value_for(step, row);
      if (step.field->oneof && !value.is_null()) {
        if (const Step* other = earlier_member(steps.first(i), step, row)) {
          return fail(fmt::format("{} and {} are both set, but a oneof holds one value",
                                  quote(other->field->name), quote(step.field->name)));
        }
      }
      if (!write_field(step, value)) return trail_.fail_within(step.field->name);
    }
    return is_within_limit();
  }

  bool write_field(const Step& step, Value value) {
    if (value.is_null()) {
      if (step.needs_value) {
        return fail(step.field->is_required ? "a required field cannot be NULL"
                                            : "a Protobuf map cannot hold NULL");
      }
      if (step.field->is_required) write_tagged(*step.field, Raw::default_of(*step.field));
      return true;
    }
    if (step.shape == Step::Shape::single) return write_value(step, value);
    const std::span<const Value> items = value.as_items();
    if (step.shape == Step::Shape::array) return items.empty() || write_array(step, items);
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (!write_message(step, items.subspan(i, 2))) return trail_.fail_within(std::to_string(i / 2));
    }
    return true;
  }

  bool write_array(const Step& step, std::span<const Value> items) {
    const bool is_packed = step.field->is_packed;
    const std::size_t start = is_packed ? open_delimited(*step.field) : 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      const bool written = items[i].is_null() ? fail("a repeated Protobuf field cannot hold NULL")
                                              : write_value(step, items[i]);
      if (!written) return trail_.fail_within(std::to_string(i));
      if (!is_within_limit()) return false;
    }
    if (is_packed) close_delimited(start);
    return true;
  }

  bool write_value(const Step& step, Value given) {
    const Value value = step.coercion(given, arena_);
    if (value.is_null()) return fail(step.coercion.describe_failure(given));
    const MessageField& field = *step.field;
    if (field.message != nullptr) {
      if (step.meaning == Meaning::record) return write_message(step, value.as_items());
      Parts parts = {value};
      if (step.meaning != Meaning::wrapper && !split_into_parts(step.meaning, value, parts, arena_))
        return fail(fmt::format("a {} must be {}", field.message->full_name, describe_range(step.meaning)));
      return write_message(step, parts);
    }
    Raw raw;
    if (!make_raw(step, value, raw)) return false;
    if (field.is_packed) {
      write_raw(wire_of(field.kind), raw);
    } else if (raw.bits != 0 || step.keeps_zero) {
      write_tagged(field, raw);
    }
    return true;
  }

  bool write_message(const Step& step, std::span<const Value> row) {
    if (step.field->kind == Kind::group) {
      write_tag(*step.field, Wire::group);
      if (!write_fields(step.steps, row)) return false;
      write_tag(*step.field, Wire::group_end);
      return true;
    }
    const std::size_t start = open_delimited(*step.field);
    if (!write_fields(step.steps, row)) return false;
    close_delimited(start);
    return true;
  }

  bool make_raw(const Step& step, Value value, Raw& raw) {
    const Kind kind = step.field->kind;
    switch (kind) {
      case Kind::string:
      case Kind::bytes: raw = Raw::of_text(value.as_text()); return true;
      case Kind::float64: raw.bits = std::bit_cast<std::uint64_t>(value.as_double()); return true;
      case Kind::float32: {
        const auto narrow = static_cast<float>(value.as_double());
        raw.bits = std::bit_cast<std::uint32_t>(narrow);
        return std::isfinite(narrow) || !std::isfinite(value.as_double()) ||
               fail_range(step, fmt::to_string(value.as_double()));
      }
      case Kind::sint32:
      case Kind::sint64: raw.bits = varint::to_zigzag(value.as_integer()); return true;
      case Kind::enumeration: return make_enum(step, value, raw);
      case Kind::uint32:
      case Kind::fixed32:
      case Kind::uint64:
      case Kind::fixed64: {
        if (step.held == TypeKind::decimal) return make_wide(step, value.as_decimal(), raw);
        const std::int64_t max = kind == Kind::uint32 || kind == Kind::fixed32 ? UINT32_MAX : INT64_MAX;
        if (value.as_integer() < 0 || value.as_integer() > max)
          return fail_range(step, std::to_string(value.as_integer()));
        break;
      }
      default: break;
    }
    raw.bits = static_cast<std::uint64_t>(value.as_integer());
    return true;
  }

  bool make_wide(const Step& step, const Decimal& number, Raw& raw) {
    static const Decimal max = *Decimal::parse("18446744073709551615");
    raw.bits = static_cast<std::uint64_t>(number.to_wrapped_int64());
    if (number >= Decimal() && number <= max) return true;
    std::string text;
    number.append_to(text);
    return fail_range(step, text);
  }

  bool make_enum(const Step& step, Value value, Raw& raw) {
    const Enum& enumeration = *step.field->enumeration;
    const bool is_name = step.held == TypeKind::string;
    std::optional<std::int64_t> number;
    if (!is_name) {
      number = value.as_integer();
    } else if (const auto named = enumeration.numbers.find(value.as_text());
               named != enumeration.numbers.end()) {
      number = named->second;
    } else if (value.as_text().starts_with(step.unknown_prefix)) {
      number = parse_integer(value.as_text().substr(step.unknown_prefix.size()));
    }
    if (number && std::in_range<std::int32_t>(*number) &&
        (!enumeration.is_closed || enumeration.names.contains(*number))) {
      raw.bits = static_cast<std::uint64_t>(*number);
      return true;
    }
    return fail(fmt::format("{} is not a value of the enum {}",
                            is_name ? quote(value.as_text()) : std::to_string(value.as_integer()),
                            enumeration.name));
  }

  void write_tag(const MessageField& field, Wire wire) {
    varint::append(bytes_, (field.number << 3U) | static_cast<unsigned>(wire));
  }

  void write_tagged(const MessageField& field, Raw raw) {
    write_tag(field, wire_of(field.kind));
    write_raw(wire_of(field.kind), raw);
  }

  void write_raw(Wire wire, Raw raw) {
    if (wire == Wire::fixed32) {
      append_little_endian(bytes_, static_cast<std::uint32_t>(raw.bits));
    } else if (wire == Wire::fixed64) {
      append_little_endian(bytes_, raw.bits);
    } else {
      varint::append(bytes_, raw.bits);
      if (wire == Wire::delimited) bytes_ += raw.text();
    }
  }

  /// Leaves one byte for the length, which is enough for most, and gives where the content starts.
  std::size_t open_delimited(const MessageField& field) {
    write_tag(field, Wire::delimited);
    bytes_ += '\0';
    return bytes_.view().size();
  }

  void close_delimited(std::size_t start) {
    const std::size_t length = bytes_.view().size() - start;
    length_.clear();
    varint::append(length_, length);
    const std::size_t extra = length_.view().size() - 1;
    char* const end = bytes_.room(extra);
    char* const content = end - length;
    if (extra != 0) std::memmove(content + extra, content, length);
    std::ranges::copy(length_.view(), content - 1);
    bytes_.end_at(end + extra);
  }

  bool is_within_limit() {
    return bytes_.view().size() <= limits::record_bytes ||
           fail(fmt::format("the message is larger than the limit of {}",
                            describe_bytes(limits::record_bytes)));
  }

  bool fail(std::string message) { return trail_.fail(FaultStage::encode, std::move(message)); }

  bool fail_range(const Step& step, std::string_view number) {
    return fail(fmt::format("{} is out of range for a Protobuf {}", number, step.field->describe()));
  }

  MessagePtr message_;
  std::vector<Step> steps_;
  bool is_bare_;
  Buffer bytes_;
  Buffer length_;
  Arena arena_;
  FaultTrail trail_;
};

}  // namespace

std::unique_ptr<Encoder> compile_encoder(MessagePtr message, const Layout& layout) {
  const Type root = layout.root_type();
  if (!root.is(TypeKind::structure))
    throw UsageError(fmt::format("Protobuf cannot hold a bare {}, only a message", root.to_string()));
  return std::make_unique<MessageEncoder>(std::move(message), root,
                                          !layout.wrapped && layout.columns.size() == 1);
}

}  // namespace weir::formats::protobuf
