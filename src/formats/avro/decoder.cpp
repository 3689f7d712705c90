#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "formats/avro/codecs.hpp"
#include "formats/avro/input.hpp"
#include "formats/avro/read_program.hpp"
#include "formats/common/binary_values.hpp"

namespace weir::formats::avro {
namespace {

using Op = ReadStep::Op;

double with_same_digits(float number) {
  std::array<char, 32> digits{};
  double wide = number;
  std::from_chars(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr,
                  wide);
  return wide;
}

/// Runs the steps over one record at a time.
class Machine : public Input {
 public:
  /// The most common values are read here, without a call.
  [[gnu::always_inline]] bool read(const ReadStep& step, Value& out) {
    if (step.is_optional && !accept(step.tag)) {
      std::size_t branch = 0;
      if (!index(*step.choice, branch)) return false;
      if (step.choice->branches[branch]->is(Kind::null)) return true;
    }
    if (step.op == Op::string) {
      std::string_view text;
      if (!bytes(text) || !check_utf8(text)) return false;
      out = Value::of_text(text);
    } else if (step.op == Op::int64 || step.op == Op::int32) {
      std::int64_t number = 0;
      if (!(step.op == Op::int64 ? zigzag(number) : zigzag_within<std::int32_t>(number))) return false;
      out = Value::of_integer(number);
    } else if (step.op == Op::float64) {
      std::uint64_t bits = 0;
      if (!little_endian(bits)) return false;
      out = Value::of_double(std::bit_cast<double>(bits));
    } else {
      return step.op == Op::skip ? skip(*step.node) : read_otherwise(step, out);
    }
    return true;
  }

  [[gnu::noinline]] bool read_value(const ReadStep& step, Value& out) { return read(step, out); }

  bool read_fields(const ReadStep& record, std::span<Value> out) {
    Value unused;
    if (out.empty()) out = {&unused, 1};
    for (const ReadStep& field : record.children) {
      if (!read(field, out[field.slot])) return !field.name.empty() && fail_within(field.name);
    }
    return true;
  }

 private:
  [[gnu::noinline]] bool read_otherwise(const ReadStep& step, Value& out) {
    switch (step.op) {
      case Op::boolean: return read_boolean(out);
      case Op::float32:
      case Op::float32_digits: return read_float(step, out);
      case Op::time: return read_time(step, out);
      case Op::symbol: return read_symbol(step, out);
      case Op::coerce: return read_value(step.children.front(), out) && coerce(step.coercion, out);
      case Op::record: return read_record(step, out);
      case Op::array:
      case Op::map:
      case Op::entries: return read_items(step, out);
      case Op::choice: return read_branch(step, out);
      case Op::peek: return read_aside(step, rest(), out);
      case Op::fallback: return read_aside(step, step.text, out);
      case Op::mismatch: return fail(FaultStage::type, step.text);
      default: return read_bytes(step, out);
    }
  }

  bool read_boolean(Value& out) {
    bool value = false;
    if (!boolean(value)) return false;
    out = Value::of_boolean(value);
    return true;
  }

  bool read_float(const ReadStep& step, Value& out) {
    std::uint32_t bits = 0;
    if (!little_endian(bits)) return false;
    const auto number = std::bit_cast<float>(bits);
    out = Value::of_double(step.op == Op::float32 ? number : with_same_digits(number));
    return true;
  }

  bool read_time(const ReadStep& step, Value& out) {
    std::int64_t count = 0;
    if (!zigzag(count)) return false;
    const std::int64_t unit = step.meaning->units_per_milli;
    const std::int64_t millis = unit == 1 ? count : (count / unit) - (count % unit < 0 ? 1 : 0);
    out = Value::of_integer(millis);
    return step.meaning->logical == Logical::timestamp || range_of(TypeKind::time).holds(millis) ||
           fail(FaultStage::type, fmt::format("{} is not a time of day", count));
  }

  bool read_bytes(const ReadStep& step, Value& out) {
    std::string_view data;
    if (!(step.node->is(Kind::fixed) ? take(step.node->size, data) : bytes(data))) return false;
    if (step.op != Op::decimal) {
      out = Value::of_text(step.op == Op::uuid ? uuid_to_text(data, arena()) : data);
      return true;
    }
    if (data.empty()) return fail_malformed("a decimal has no bytes");
    const std::optional<Decimal> number = decimal_from_bytes(data, step.meaning->scale);
    if (!number || number->digits() > step.meaning->precision) {
      return fail(FaultStage::type,
                  fmt::format("a decimal has more digits than its precision of {}", step.meaning->precision));
    }
    out = number->stored_in(arena());
    return true;
  }

  bool read_symbol(const ReadStep& step, Value& out) {
    std::size_t position = 0;
    if (!index(*step.node, position)) return false;
    const std::string& symbol = step.node->symbols[position];
    out = step.symbols.empty() ? Value::of_text(symbol) : step.symbols[position];
    return !out.is_null() ||
           fail(FaultStage::type,
                fmt::format("the schema's enum has no symbol {} and no default", quote(symbol)));
  }

  bool read_record(const ReadStep& step, Value& out) {
    if (step.children.size() > step.width && !spend(step.children.size() - step.width)) return false;
    const std::optional<std::span<Value>> fields = room_for(step.width);
    if (!fields) return false;
    out = Value::of_items(*fields);
    return read_fields(step, *fields);
  }

  bool read_branch(const ReadStep& step, Value& out) {
    std::size_t branch = 0;
    return index(*step.node, branch) && read_value(step.children[branch], out);
  }

  bool read_aside(const ReadStep& step, std::string_view data, Value& out) {
    const std::string_view place = rest();
    go_to(data);
    if (!read_value(step.children.front(), out)) return false;
    go_to(place);
    return true;
  }

  bool read_items(const ReadStep& step, Value& out) {
    const std::size_t stride = step.op == Op::array ? 1 : 2;
    std::span<Value> room;
    std::size_t used = 0;
    for (std::size_t count = 0; block(*step.node, count);) {
      if (count == 0) {
        room = room.first(used);
        out = Value::of_items(stride == 1 ? room : without_repeated_keys(room, step.key_type, arena()));
        return true;
      }
      if (!spend(count * stride)) return false;
      const std::size_t end = used + (count * stride);
      if (end > room.size()) {
        // Doubling keeps many small blocks from being quadratic.
        const std::span<Value> larger = arena().array<Value>(std::max(end, 2 * used));
        std::ranges::copy(room.first(used), larger.begin());
        room = larger;
      }
      for (; used < end; used += stride) {
        const bool ok =
            stride == 1 ? read(step.children.front(), room[used]) : read_entry(step, room.subspan(used, 2));
        if (!ok) return step.op != Op::map && fail_within(std::to_string(used / stride));
      }
    }
    return false;
  }

  bool read_entry(const ReadStep& step, std::span<Value> entry) {
    if (step.op == Op::entries) {
      return read_fields(step.children.front(), entry) &&
             (!entry[0].is_null() || fail(FaultStage::type, "the key of a map is null"));
    }
    if (!read_value(step.children[0], entry[0])) return false;
    return read_value(step.children[1], entry[1]) ||
           (step.key_type.is(TypeKind::string) && fail_within(entry[0].as_text()));
  }
};

class AvroDecoder final : public Decoder {
 public:
  AvroDecoder(Root writer, Root reader, const Layout& layout, const DecoderOptions& options)
      : writer_(std::move(writer)),
        reader_(std::move(reader)),
        is_bare_(!layout.wrapped && layout.columns.size() == 1),
        is_framed_(traits_of(layout.format).is_framed),
        program_(compile_reading(*writer_.node, *reader_.node, layout.root_type(),
                                 is_bare_ ? std::vector<bool>() : options.skipped)) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    std::ranges::fill(columns, Value());
    machine_.begin(payload.bytes(), arena);
    if (read(columns) && machine_.finish()) return std::nullopt;
    return explain(payload);
  }

 private:
  bool read(std::span<Value> columns) {
    if (is_bare_) return machine_.read_value(program_, columns.front());
    if (program_.op == Op::record && !program_.is_optional) return machine_.read_fields(program_, columns);
    Value record;
    if (!machine_.read_value(program_, record)) return false;
    if (!record.is_null()) std::ranges::copy(record.as_items(), columns.begin());
    return true;
  }

  [[gnu::cold]] Fault explain(Payload& payload) {
    Fault fault = machine_.take_fault();
    if (fault.stage != FaultStage::decode) return fault;
    constexpr std::size_t frame_bytes = 5;
    if (is_json_document(payload)) {
      fault.message += "; the bytes look like JSON, not Avro";
    } else if (!is_framed_ && payload.bytes().size() > frame_bytes &&
               payload.bytes().starts_with(std::string_view("\0\0", 2))) {
      fault.message += "; if the bytes start with the id of a schema, their format is AVRO";
    }
    return fault;
  }

  Root writer_;
  Root reader_;
  bool is_bare_;
  bool is_framed_;
  ReadStep program_;
  Machine machine_;
};

}  // namespace

std::unique_ptr<Decoder> make_avro_decoder(Root writer, Root reader, const Layout& layout,
                                           const DecoderOptions& options) {
  return std::make_unique<AvroDecoder>(std::move(writer), std::move(reader), layout, options);
}

}  // namespace weir::formats::avro
