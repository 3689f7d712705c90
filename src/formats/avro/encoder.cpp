#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "formats/avro/codecs.hpp"
#include "formats/avro/write_program.hpp"
#include "formats/common/binary_values.hpp"
#include "formats/common/wire.hpp"
#include "types/number_text.hpp"

namespace weir::formats::avro {
namespace {

using Op = WriteStep::Op;

class AvroEncoder final : public Encoder, WireWriting {
 public:
  AvroEncoder(DocumentPtr document, const Node* branch, const Layout& layout)
      : document_(std::move(document)),
        is_bare_(!layout.wrapped && layout.columns.size() == 1),
        program_(compile_writing(layout.root_type(), *document_->root, branch)) {}

  Verdict encode(std::span<const Value> columns, Bytes& bytes) override {
    const Value value = is_bare_ ? columns.front() : Value::of_items(columns);
    bytes.reset();
    if (value.is_null()) return std::nullopt;
    start();
    return finish(write(program_, value), bytes);
  }

 private:
  bool write(const WriteStep& step, Value value) {
    if (value.is_null()) return write_null(step);
    if (step.branch) zigzag(*step.branch);
    if (!coerce(step.coercion, value)) return false;
    switch (step.op) {
      case Op::boolean: out += value.as_boolean() ? '\1' : '\0'; return true;
      case Op::integer: zigzag(value.as_integer()); return true;
      case Op::float64:
        append_little_endian(out, std::bit_cast<std::uint64_t>(value.as_double()));
        return true;
      case Op::bytes: write_bytes(value.as_text()); return true;
      case Op::time: return write_time(*step.node, value.as_integer());
      case Op::float32: return write_float(value.as_double());
      case Op::fixed: return write_fixed(*step.node, value.as_text());
      case Op::uuid: return write_uuid(value.as_text());
      case Op::decimal: return write_decimal(*step.node, value.as_decimal());
      case Op::symbol: return write_symbol(*step.node, value.as_text());
      case Op::record: return write_fields(step, value.as_items());
      case Op::first_fit: return write_first_fit(step, value);
      case Op::one_field: return write_one_field(step, value.as_items());
      default: return write_items(step, value.as_items());
    }
  }

  /// As in ksqlDB, a default stands in only where the schema has no null.
  bool write_null(const WriteStep& step) {
    if (step.instead_of_null) {
      out += *step.instead_of_null;
      return true;
    }
    if (!step.null_branch) return refuse("the value is NULL, which the schema does not allow here");
    zigzag(*step.null_branch);
    return true;
  }

  void write_bytes(std::string_view bytes) {
    zigzag(std::ssize(bytes));
    out += bytes;
  }

  bool write_time(const Node& node, std::int64_t millis) {
    std::int64_t count = 0;
    if (__builtin_mul_overflow(millis, node.units_per_milli, &count)) {
      return refuse(
          fmt::format("{} milliseconds from 1970 is too far for the schema's unit of time", millis));
    }
    zigzag(count);
    return true;
  }

  bool write_float(double number) {
    const auto narrow = static_cast<float>(number);
    if (std::isinf(narrow) && !std::isinf(number)) {
      scratch_.clear();
      append_double(scratch_, number);
      return refuse(scratch_ + " is too large for an Avro float");
    }
    append_little_endian(out, std::bit_cast<std::uint32_t>(narrow));
    return true;
  }

  bool write_fixed(const Node& node, std::string_view bytes) {
    if (std::ssize(bytes) != node.size) {
      return refuse(
          fmt::format("{} takes {}, not {}", node.describe(), count_of(node.size, "byte"), bytes.size()));
    }
    out += bytes;
    return true;
  }

  bool write_decimal(const Node& node, const Decimal& number) {
    const std::optional<Decimal> fitted = number.fitted(node.precision, node.scale, Rounding::refuse);
    if (!fitted)
      return refuse(fmt::format("the number does not fit DECIMAL({}, {})", node.precision, node.scale));
    decimal_to_bytes(*fitted, scratch_);
    if (node.is(Kind::bytes)) {
      write_bytes(scratch_);
      return true;
    }
    if (std::ssize(scratch_) < node.size)
      scratch_.insert(0, node.size - scratch_.size(), number < Decimal() ? '\xFF' : '\0');
    return write_fixed(node, scratch_);
  }

  bool write_symbol(const Node& node, std::string_view symbol) {
    const std::optional<std::size_t> position = node.position_of(symbol);
    if (!position) return refuse(fmt::format("{} is not a symbol of {}", quote(symbol), node.describe()));
    zigzag(static_cast<std::int64_t>(*position));
    return true;
  }

  bool write_fields(const WriteStep& step, std::span<const Value> values) {
    for (const WriteStep& field : step.children) {
      if (field.op == Op::constant) {
        out += field.text;
      } else if (field.op == Op::impossible) {
        return refuse(
            fmt::format("the schema requires the field {}, which no column can hold", quote(field.name)));
      } else if (!write(field, values[field.slot])) {
        return fail_within(field.name);
      }
      if (!check_size()) return false;
    }
    return true;
  }

  bool write_items(const WriteStep& step, std::span<const Value> items) {
    const std::size_t stride = step.op == Op::array ? 1 : 2;
    if (!items.empty()) zigzag(static_cast<std::int64_t>(items.size() / stride));
    for (std::size_t i = 0; i < items.size(); i += stride) {
      if (!write_item(step, items.subspan(i, stride))) return fail_within(std::to_string(i / stride));
      if (!check_size()) return false;
    }
    out += '\0';
    return true;
  }

  bool write_item(const WriteStep& step, std::span<const Value> item) {
    if (step.op == Op::entries) return write_fields(step.children.front(), item);
    return write(step.children[0], item[0]) && (step.op == Op::array || write(step.children[1], item[1]));
  }

  bool write_first_fit(const WriteStep& step, Value value) {
    const std::size_t start = out.view().size();
    for (const WriteStep& branch : step.children) {
      out.end_at(out.view().begin() + start);
      if (write(branch, value)) return true;
    }
    return false;
  }

  bool write_one_field(const WriteStep& step, std::span<const Value> values) {
    const WriteStep* chosen = nullptr;
    for (const WriteStep& branch : step.children) {
      if (values[branch.slot].is_null()) continue;
      if (chosen != nullptr) {
        return refuse(fmt::format("a union holds one value, but both {} and {} are set", quote(chosen->name),
                                  quote(branch.name)));
      }
      chosen = &branch;
    }
    if (chosen == nullptr) return write_null(step);
    return write(*chosen, values[chosen->slot]) || fail_within(chosen->name);
  }

  DocumentPtr document_;
  bool is_bare_;
  WriteStep program_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<Encoder> make_avro_encoder(DocumentPtr document, const Node* branch, const Layout& layout) {
  return std::make_unique<AvroEncoder>(std::move(document), branch, layout);
}

}  // namespace weir::formats::avro
