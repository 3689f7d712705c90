#include <cmath>
#include <utility>

#include "base/base64.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/json/json_codec.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::formats {
namespace {

bool is_too_large(const Buffer& text) { return text.view().size() > limits::record_bytes; }

/// Writes one type as JSON, and gives up once the text is too large.
class Writer {
 public:
  explicit Writer(const Type& type) : kind_(type.kind()) {
    for (const Field& field : type.fields()) {
      children_.emplace_back(field.type);
      std::string& label = labels_.emplace_back(labels_.empty() ? "" : ",");
      json::append_string(label, field.written_name());
      label += ':';
    }
  }

  void write(Value value, Buffer& out) {
    if (value.is_null()) {
      out += "null";
      return;
    }
    switch (kind_) {
      case TypeKind::boolean: out += value.as_boolean() ? "true" : "false"; break;
      case TypeKind::double_precision: write_double(value.as_double(), out); break;
      case TypeKind::decimal: write_decimal(value.as_decimal(), out); break;
      case TypeKind::string: json::append_string(out, value.as_text()); break;
      case TypeKind::bytes: json::append_string(out, base64::encode(value.as_text())); break;
      case TypeKind::array: write_array(value.as_items(), out); break;
      case TypeKind::map: write_map(value.as_items(), out); break;
      case TypeKind::structure: write_struct(value.as_items(), out); break;
      default: json::append_integer(out, value.as_integer());
    }
  }

 private:
  /// JSON has no NaN or infinity, so those are strings, which read back as DOUBLE.
  void write_double(double number, Buffer& out) {
    const std::string_view quote = std::isfinite(number) ? "" : "\"";
    digits_ = quote;
    append_double(digits_, number);
    out += digits_.append(quote);
  }

  void write_decimal(const Decimal& number, Buffer& out) {
    digits_.clear();
    number.append_to(digits_);
    out += digits_;
  }

  void write_array(std::span<const Value> items, Buffer& out) {
    out += '[';
    for (std::size_t i = 0; i < items.size() && !is_too_large(out); ++i) {
      if (i > 0) out += ',';
      children_.back().write(items[i], out);
    }
    out += ']';
  }

  void write_map(std::span<const Value> items, Buffer& out) {
    out += '{';
    for (std::size_t i = 0; i < items.size() && !is_too_large(out); i += 2) {
      if (i > 0) out += ',';
      json::append_string(out, items[i].as_text());
      out += ':';
      children_.back().write(items[i + 1], out);
    }
    out += '}';
  }

  void write_struct(std::span<const Value> fields, Buffer& out) {
    out += '{';
    for (std::size_t i = 0; i < fields.size() && !is_too_large(out); ++i) {
      out += labels_[i];
      children_[i].write(fields[i], out);
    }
    out += '}';
  }

  TypeKind kind_;
  std::vector<Writer> children_;
  std::vector<std::string> labels_;  // `,"NAME":`, escaped once
  std::string digits_;
};

class JsonEncoder final : public Encoder {
 public:
  explicit JsonEncoder(const Layout& layout)
      : writer_(layout.wrapped ? Type::structure(layout.columns) : layout.columns.front().type),
        wrapped_(layout.wrapped) {}

  Verdict encode(std::span<const Value> columns, Bytes& out) override {
    const Value value = wrapped_ ? Value::of_items(columns) : columns.front();
    out.reset();
    if (value.is_null()) return std::nullopt;
    text_.clear();
    writer_.write(value, text_);
    if (is_too_large(text_)) {
      return Fault{
          .stage = FaultStage::encode,
          .message = "the result is larger than the limit of " + describe_bytes(limits::record_bytes)};
    }
    out = text_.view();
    return std::nullopt;
  }

 private:
  Writer writer_;
  bool wrapped_;
  Buffer text_;
};

}  // namespace

std::unique_ptr<Encoder> make_json_encoder(const Layout& layout) {
  return std::make_unique<JsonEncoder>(layout);
}

}  // namespace weir::formats
