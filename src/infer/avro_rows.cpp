#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/arena.hpp"
#include "formats/serde/schemas.hpp"
#include "formats/serde/serde.hpp"
#include "infer/rows.hpp"

namespace weir::infer {
namespace {

formats::Layout layout_of(const Type& type, formats::Format format) {
  if (type.is(TypeKind::structure))
    return {.format = format, .columns = std::vector<Field>(type.fields().begin(), type.fields().end())};
  return {.format = format, .columns = std::vector<Field>{{.name = "value", .type = type}}, .wrapped = false};
}

/// Its rows matter only to a JSON Schema, which is of the JSON that they would be written as.
class AvroRows final : public Rows {
 public:
  explicit AvroRows(const RowForm& form)
      : form_(form), type_(formats::parse_schema({.text = form.schema})->type()) {}

  Verdict add(std::string_view row, std::int64_t line) override {
    if (!decoder_) {
      const formats::Layout layout = layout_of(type_, formats::Format::avro_nosr);
      decoder_ = formats::make_row_decoder(form_, layout, {});
      encoder_ = formats::make_encoder(layout_of(type_, formats::Format::json));
      values_.resize(layout.columns.size());
    }
    arena_.reset();
    payload_.reset(row);
    Bytes json;
    if (Verdict fault = decoder_->decode(payload_, values_, arena_)) return fault;
    if (Verdict fault = encoder_->encode(values_, json)) return fault;
    return as_json_->add(json.value_or("null"), line);
  }

  void settle() override { as_json_->settle(); }

  void declare(Times /*times*/, Declaration& stream) const override {
    stream.format = formats::Format::avro;
    stream.add_value(type_);
  }

  [[nodiscard]] std::string json_schema() const override { return as_json_->json_schema(); }

  Verdict check(std::string_view /*row*/, const FieldListener& /*on_new_field*/) override {
    return std::nullopt;
  }

 private:
  RowForm form_;
  Type type_;
  std::unique_ptr<formats::Decoder> decoder_;
  std::unique_ptr<formats::Encoder> encoder_;
  std::unique_ptr<Rows> as_json_ = make_json_rows();
  formats::Payload payload_;
  Arena arena_;
  std::vector<Value> values_;
};

}  // namespace

std::unique_ptr<Rows> make_avro_rows(const RowForm& form) { return std::make_unique<AvroRows>(form); }

}  // namespace weir::infer
