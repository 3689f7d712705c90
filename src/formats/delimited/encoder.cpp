#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <vector>

#include "base/base64.hpp"
#include "base/buffer.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/delimited/delimited.hpp"
#include "formats/delimited/fields.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::formats::delimited {
namespace {

class DelimitedEncoder final : public Encoder {
 public:
  explicit DelimitedEncoder(const Layout& layout) : delimiter_(layout.delimiter) {
    for (const Field& column : layout.columns) kinds_.push_back(column.type.kind());
  }

  Verdict encode(std::span<const Value> columns, Bytes& out) override {
    row_.clear();
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
      if (i > 0) row_ += delimiter_;
      if (columns[i].is_null()) continue;
      append_field(row_, text_of(columns[i], kinds_[i]), delimiter_, i == 0);
      if (row_.view().size() > limits::record_bytes) {
        return Fault{.stage = FaultStage::encode,
                     .message = fmt::format("the result is larger than the limit of {}",
                                            describe_bytes(limits::record_bytes))};
      }
    }
    out = row_.view();
    return std::nullopt;
  }

 private:
  std::string_view text_of(Value value, TypeKind kind) {
    text_.clear();
    switch (kind) {
      case TypeKind::string: return value.as_text();
      case TypeKind::boolean: return value.as_boolean() ? "true" : "false";
      case TypeKind::bytes:
        encoded_.clear();
        base64::append(encoded_, value.as_text());
        return encoded_.view();
      case TypeKind::double_precision: append_double(text_, value.as_double()); break;
      case TypeKind::decimal: value.as_decimal().append_to(text_); break;
      default: json::append_integer(text_, value.as_integer());
    }
    return text_;
  }

  char delimiter_;
  std::vector<TypeKind> kinds_;
  Buffer row_;
  Buffer encoded_;
  std::string text_;
};

}  // namespace

std::unique_ptr<Encoder> make_encoder(const Layout& layout) {
  return std::make_unique<DelimitedEncoder>(layout);
}

}  // namespace weir::formats::delimited
