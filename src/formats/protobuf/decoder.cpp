#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/common/reading.hpp"
#include "formats/protobuf/codecs.hpp"
#include "formats/protobuf/decoding_plan.hpp"
#include "formats/protobuf/well_known.hpp"
#include "formats/protobuf/wire.hpp"
#include "types/decimal.hpp"

namespace weir::formats::protobuf {
namespace {

using Shape = Reader::Shape;

/// Most strings are short and ASCII, which takes less to see than the vector code takes to start.
[[gnu::always_inline]] inline bool is_utf8(std::string_view text) {
  constexpr std::size_t short_bytes = 32;
  if (text.size() > short_bytes) return utf8::is_valid(text);
  std::uint64_t seen = 0;
  std::size_t i = 0;
  for (; i + sizeof seen <= text.size(); i += sizeof seen)
    seen |= load_little_endian<std::uint64_t>(&text[i]);
  for (; i < text.size(); ++i) seen |= static_cast<unsigned char>(text[i]);
  return (seen & 0x8080'8080'8080'8080U) == 0 || utf8::is_valid(text);
}

const Rule& rule_for(const MessagePlan& plan, std::uint32_t number) {
  if (number < plan.rules.size()) [[likely]]
    return plan.rules[number];
  static constexpr Rule unknown;
  const auto number_of = [](const Rule& rule) { return rule.field->number; };
  const auto found = std::ranges::lower_bound(plan.far_rules, number, {}, number_of);
  return found != plan.far_rules.end() && found->field->number == number ? *found : unknown;
}

std::string_view guess_at(std::string_view bytes) {
  if (bytes.starts_with('\0')) return "; it starts with a zero byte, as a registry's framing does";
  const std::string_view text = trim(bytes);
  const bool is_json =
      (text.starts_with('{') && text.ends_with('}')) || (text.starts_with('[') && text.ends_with(']'));
  return is_json ? "; it looks like JSON" : "";
}

class MessageDecoder final : public Decoder {
 public:
  MessageDecoder(MessagePtr writer, MessagePtr reader, const Layout& layout, const DecoderOptions& options)
      : writer_(std::move(writer)),
        reader_(std::move(reader)),
        root_(layout.root_type()),
        is_bare_(!layout.wrapped && layout.columns.size() == 1),
        plan_(plan_decoding(*writer_, *reader_,
                            root_.is(TypeKind::structure) ? root_.fields() : std::span<const Field>(),
                            is_bare_ ? std::vector<bool>() : options.skipped)) {
    reading_.start(defaults_);
    settle_defaults(*plan_);
  }

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    reading_.start(arena);
    pieces_.clear();
    std::ranges::fill(columns, Value());
    if (is_bare_ ? read_bare(payload.bytes(), columns.front()) : read_root(payload.bytes(), columns))
      return std::nullopt;
    Fault fault = reading_.take_fault();
    if (fault.stage == FaultStage::decode) fault.message += guess_at(payload.bytes());
    return fault;
  }

 private:
  /// One occurrence of a field, in a list of them.
  struct Piece {
    Raw raw;
    std::uint32_t next = 0;
  };

  void settle_defaults(MessagePlan& plan) {
    for (Column& column : plan.columns) settle_default(column);
    for (OneofColumn& oneof : plan.oneofs) {
      for (Column& member : oneof.members) settle_default(member);
    }
  }

  /// Afterwards has_default is left only where a message must be read anew each time.
  void settle_default(Column& column) {
    const Reader& reader = column.reader;
    if (reader.message) settle_defaults(*reader.message);
    if (reader.element && reader.element->message) settle_defaults(*reader.element->message);
    if (!column.has_default || reader.shape == Shape::record || reader.shape == Shape::well_known) return;
    column.has_default = false;
    if (reader.shape == Shape::array || reader.shape == Shape::map) {
      column.absent = Value::of_items({});
    } else if (reader.shape == Shape::scalar &&
               !read_scalar(reader, Raw::default_of(*reader.written), column.absent)) {
      column.absent = Value();
    }
  }

  bool read_root(std::string_view bytes, std::span<Value> columns) {
    std::ranges::fill(plan_->cells, Cell());
    return scan(*plan_, bytes) && fill(*plan_, columns);
  }

  bool read_bare(std::string_view bytes, Value& out) {
    if (!root_.is(TypeKind::structure))
      return reading_.fail(FaultStage::type, fmt::format("expected {}, found a message", root_.to_string()));
    const std::optional<std::span<Value>> fields = reading_.room_for(root_.fields().size());
    if (!fields) return false;
    out = Value::of_items(*fields);
    return read_root(bytes, *fields);
  }

  /// Notes each field of the bytes in its cell.
  bool scan(MessagePlan& plan, std::string_view bytes) {
    Cell* const cells = plan.cells.data();
    for (WireReader wire(bytes, reading_); !wire.at_end();) {
      Tag tag;
      if (!wire.read_tag(tag)) return false;
      const Rule& rule = rule_for(plan, tag.number);
      if ((rule.wires & Rule::bit(tag.wire)) == 0) [[unlikely]]
        return fail_wire(*rule.field, tag.wire);
      Cell& cell = cells[rule.cell];
      if (!wire.read_value(tag, cell.latest)) return false;

      if (rule.oneof_cell != no_cell) {
        const std::uint32_t before = std::exchange(cells[rule.oneof_cell].first, rule.cell);
        if (before != rule.cell) cells[before].count = 0;
      }
      if (rule.keeps_pieces) keep_piece(cell);
      ++cell.count;
    }
    return true;
  }

  void keep_piece(Cell& cell) {
    const auto index = static_cast<std::uint32_t>(pieces_.size());
    pieces_.push_back({.raw = cell.latest});
    (cell.count == 0 ? cell.first : pieces_[cell.last].next) = index;
    cell.last = index;
  }

  /// Makes values of the cells. `out` starts as NULLs.
  bool fill(const MessagePlan& plan, std::span<Value> out) {
    for (const Rule& rule : plan.required) {
      if (plan.cells[rule.cell].count == 0) {
        return reading_.fail(FaultStage::decode,
                             fmt::format("the required field {} is missing", quote(rule.field->name)));
      }
    }
    for (const OneofColumn& oneof : plan.oneofs) {
      const auto is_set = [&](const Column& member) { return plan.cells[member.cell].count != 0; };
      if (std::ranges::none_of(oneof.members, is_set)) continue;
      const std::optional<std::span<Value>> members = reading_.room_for(oneof.width);
      if (!members || !fill_columns(plan, oneof.members, *members)) return false;
      out[oneof.position] = Value::of_items(*members);
    }
    return fill_columns(plan, plan.columns, out);
  }

  bool fill_columns(const MessagePlan& plan, std::span<const Column> columns, std::span<Value> out) {
    for (const Column& column : columns) {
      const Cell& cell = plan.cells[column.cell];
      if (cell.count != 0 || column.has_default) {
        if (!read(column.reader, cell, out[column.position])) return reading_.fail_within(column.name);
      } else if (!column.absent.is_null()) {
        out[column.position] = column.absent;
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool read(const Reader& reader, const Cell& cell, Value& out) {
    return reader.shape == Shape::scalar ? read_scalar(reader, cell.latest, out)
                                         : read_nested(reader, cell, out);
  }

  bool read_nested(const Reader& reader, const Cell& cell, Value& out) {
    switch (reader.shape) {
      case Shape::record: return read_record(reader, cell, out);
      case Shape::well_known: return read_well_known(reader, cell, out);
      case Shape::array: return read_array(*reader.element, cell, out);
      case Shape::map: return read_map(reader, cell, out);
      default:
        return reading_.fail(FaultStage::type,
                             fmt::format("expected {}, found a Protobuf {}", reader.type.to_string(),
                                         reader.written->describe()));
    }
  }

  /// The occurrences of a message are merged, as if they were one.
  bool read_message(MessagePlan& plan, const Cell& cell, std::span<Value> out) {
    const std::size_t outer_pieces = pieces_.size();
    std::ranges::fill(plan.cells, Cell());
    for (std::uint32_t i = 0, at = cell.first; i < cell.count; ++i, at = pieces_[at].next) {
      if (!scan(plan, pieces_[at].raw.text())) return false;
    }
    if (!fill(plan, out)) return false;
    pieces_.resize(outer_pieces);
    return true;
  }

  bool read_record(const Reader& reader, const Cell& cell, Value& out) {
    const std::optional<std::span<Value>> fields = reading_.room_for(reader.type.fields().size());
    if (!fields) return false;
    out = Value::of_items(*fields);
    return read_message(*reader.message, cell, *fields);
  }

  bool read_well_known(const Reader& reader, const Cell& cell, Value& out) {
    Parts parts;
    if (!read_message(*reader.message, cell, parts)) return false;
    const Message& message = *reader.written->message;
    if (message.meaning == Meaning::wrapper) {
      out = parts.front();
      return true;
    }
    const Value value = join_parts(message.meaning, parts, reading_.arena());
    if (!value.is_null()) return convert(reader, value, out);
    return reading_.fail(FaultStage::type,
                         fmt::format("the {} is not {}", message.full_name, describe_range(message.meaning)));
  }

  bool read_array(const Reader& element, const Cell& cell, Value& out) {
    const Tag tag{.number = element.written->number, .wire = wire_of(element.written->kind)};
    const auto is_packed = [&](Raw raw) { return is_number(tag.wire) && raw.data != nullptr; };
    std::size_t count = 0;
    for (std::uint32_t i = 0, at = cell.first; i < cell.count; ++i, at = pieces_[at].next)
      count += is_packed(pieces_[at].raw) ? count_packed(tag.wire, pieces_[at].raw.text()) : 1;
    const std::optional<std::span<Value>> items = reading_.room_for(count);
    if (!items) return false;
    out = Value::of_items(*items);

    std::size_t filled = 0;
    const auto add = [&](const Cell& one) {
      if (!read(element, one, (*items)[filled])) return reading_.fail_within(std::to_string(filled));
      ++filled;
      return true;
    };
    for (std::uint32_t i = 0, at = cell.first; i < cell.count; ++i, at = pieces_[at].next) {
      Cell one{.latest = pieces_[at].raw, .count = 1, .first = at};
      if (!is_packed(one.latest)) {
        if (!add(one)) return false;
        continue;
      }
      for (WireReader wire(one.latest.text(), reading_); !wire.at_end();) {
        if (!wire.read_value(tag, one.latest) || !add(one)) return false;
      }
    }
    return true;
  }

  bool read_map(const Reader& reader, const Cell& cell, Value& out) {
    const std::optional<std::span<Value>> items = reading_.room_for(std::size_t{2} * cell.count);
    if (!items) return false;
    for (std::uint32_t i = 0, at = cell.first; i < cell.count; ++i, at = pieces_[at].next) {
      const std::span<Value> entry = items->subspan(std::size_t{2} * i, 2);
      if (!read_message(*reader.message, {.count = 1, .first = at}, entry))
        return reading_.fail_within(std::to_string(i));
      if (entry.front().is_null()) {
        return reading_.fail(FaultStage::type, fmt::format("expected a key of type {}, found none",
                                                           reader.type.key().to_string()));
      }
    }
    out = Value::of_items(without_repeated_keys(*items, reader.type.key(), reading_.arena()));
    return true;
  }

  bool read_scalar(const Reader& reader, Raw raw, Value& out) {
    auto number = static_cast<std::int64_t>(raw.bits);
    switch (reader.kind) {
      case Kind::string:
        if (!is_utf8(raw.text())) [[unlikely]]
          return reading_.fail(FaultStage::decode,
                               fmt::format("the string {} is not UTF-8", quote(raw.text())));
        [[fallthrough]];
      case Kind::bytes: return convert(reader, Value::of_text(raw.text()), out);
      case Kind::float32:
        return convert(reader, Value::of_double(std::bit_cast<float>(static_cast<std::uint32_t>(raw.bits))),
                       out);
      case Kind::float64: return convert(reader, Value::of_double(std::bit_cast<double>(raw.bits)), out);
      case Kind::boolean: return convert(reader, Value::of_boolean(raw.bits != 0), out);
      case Kind::enumeration:
        if (!std::in_range<std::int32_t>(number)) return fail_range(reader, number);
        return convert(reader, Value::of_text(name_in_enum(reader, number)), out);
      case Kind::sfixed32: number = static_cast<std::int32_t>(raw.bits); break;
      case Kind::sint64: number = varint::from_zigzag(raw.bits); break;
      case Kind::sint32: number = varint::from_zigzag(raw.bits); [[fallthrough]];
      case Kind::int32:
        // Official libraries would cut it to 32 bits.
        if (!std::in_range<std::int32_t>(number)) [[unlikely]]
          return fail_range(reader, number);
        break;
      case Kind::uint32:
        if (raw.bits > UINT32_MAX) [[unlikely]]
          return fail_range(reader, number);
        break;
      case Kind::uint64:
      case Kind::fixed64:
        if (reader.is_wide || number < 0) return read_wide(reader, raw.bits, out);
        break;
      default: break;
    }
    return convert(reader, Value::of_integer(number), out);
  }

  bool read_wide(const Reader& reader, std::uint64_t number, Value& out) {
    const fmt::format_int digits(number);
    if (reader.is_wide)
      return convert(reader, Decimal::parse(digits.c_str())->stored_in(reading_.arena()), out);
    return reading_.fail(FaultStage::type,
                         fmt::format("expected {}, found the {} {}, which needs a DECIMAL(20, 0) or a STRING",
                                     reader.type.to_string(), reader.written->describe(), digits.c_str()));
  }

  std::string_view name_in_enum(const Reader& reader, std::int64_t number) {
    for (const Enum* enumeration : reader.enums) {
      const auto found = enumeration->names.find(number);
      if (found != enumeration->names.end()) return found->second;
    }
    unknown_name_ = reader.unknown_prefix;
    unknown_name_ += fmt::format_int(number).c_str();
    return reading_.arena().copy(unknown_name_);
  }

  [[gnu::always_inline]] bool convert(const Reader& reader, Value value, Value& out) {
    out = reader.coercion(value, reading_.arena());
    if (!out.is_null()) [[likely]]
      return true;
    return fail_conversion(reader, value);
  }

  [[gnu::cold]] bool fail_conversion(const Reader& reader, Value value) {
    return reading_.fail(FaultStage::type, reader.coercion.describe_failure(value));
  }

  [[gnu::cold]] bool fail_range(const Reader& reader, std::int64_t number) {
    return reading_.fail(FaultStage::decode, fmt::format("{} is out of range for a Protobuf {}", number,
                                                         reader.written->describe()));
  }

  [[gnu::cold]] bool fail_wire(const MessageField& field, Wire wire) {
    reading_.fail(FaultStage::decode,
                  fmt::format("not Protobuf of this schema: field {} is declared as {}, but holds {}",
                              field.number, field.describe(), describe(wire)));
    return reading_.fail_within(field.name);
  }

  MessagePtr writer_;
  MessagePtr reader_;
  Type root_;
  bool is_bare_;
  std::unique_ptr<MessagePlan> plan_;
  Arena defaults_;
  Reading reading_;
  std::vector<Piece> pieces_;
  std::string unknown_name_;
};

}  // namespace

std::unique_ptr<Decoder> compile_decoder(MessagePtr writer, MessagePtr reader, const Layout& layout,
                                         const DecoderOptions& options) {
  return std::make_unique<MessageDecoder>(std::move(writer), std::move(reader), layout, options);
}

}  // namespace weir::formats::protobuf
