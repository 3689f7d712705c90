#include "runtime/row_json.hpp"

#include <fmt/format.h>

#include "expr/value_text.hpp"
#include "formats/serde/serde.hpp"
#include "runtime/record_json.hpp"
#include "runtime/row_layout.hpp"

namespace weir::runtime {
namespace {

void append_value(std::string& out, Value value, const Type& type) {
  if (value.is_null()) {
    out += "null";
    return;
  }
  const formats::Layout layout{.columns = {Field{.type = type}}, .wrapped = false};
  if (!find_unsupported(layout, formats::Direction::write)) {
    const auto encoder = make_encoder(layout);
    if (Bytes json; !encoder->encode({&value, 1}, json)) {
      out += json.value_or("null");
      return;
    }
  }
  std::string text;
  expr::append_text(text, value, type);
  append_name(out, text);
}

}  // namespace

std::string row_json(const Row& row, const operators::Shape& shape) {
  std::string out;
  for (std::size_t i = 0; i < (row.null_value ? shape.key_count : shape.columns.size()); ++i) {
    out += ',';
    append_name(out, shape.columns[i].name);
    out += ':';
    append_value(out, row.columns[i], shape.columns[i].type);
  }
  if (row.window)
    out += fmt::format(R"(,"WINDOWSTART":{},"WINDOWEND":{})", row.window->start, row.window->end);
  if (row.null_value) out += fmt::format(R"(,"{}":true)", deleted_field);
  return out.replace(0, 1, "{") + '}';
}

}  // namespace weir::runtime
