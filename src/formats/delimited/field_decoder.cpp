#include "base/utf8.hpp"
#include "formats/delimited/delimited.hpp"
#include "formats/delimited/fields.hpp"

namespace weir::formats::delimited {
namespace {

class FieldDecoder final : public Decoder {
 public:
  FieldDecoder(char delimiter, std::size_t position)
      : splitter_(delimiter, position + 1), position_(position) {}

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    columns.front() = Value();
    if (Verdict fault = splitter_.split(payload.bytes(), arena)) return fault;
    if (splitter_.count() <= position_) return std::nullopt;
    const std::string_view text = splitter_.fields()[position_];
    if (!utf8::is_valid(text)) return Fault{.message = "the line is not UTF-8"};
    if (!text.empty()) columns.front() = Value::of_text(text);
    return std::nullopt;
  }

 private:
  FieldSplitter splitter_;
  std::size_t position_;
};

}  // namespace

std::unique_ptr<Decoder> make_field_decoder(char delimiter, std::size_t position) {
  return std::make_unique<FieldDecoder>(delimiter, position);
}

}  // namespace weir::formats::delimited
