#include "transport/files/row_forms.hpp"

#include <fmt/format.h>

#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/avro/avro.hpp"
#include "transport/files/csv_dialect.hpp"

namespace weir::files {
namespace {

using json::Kind;

std::optional<std::string_view> string_in(json::Value object, std::string_view name) {
  const std::optional<json::Value> value = object.find(name);
  return value && value->is(Kind::string) ? std::optional(value->text()) : std::nullopt;
}

std::expected<RowForm, std::string> parse_csv(json::Value description) {
  const std::optional<std::string_view> delimiter = string_in(description, "delimiter");
  if (!delimiter || delimiter->size() != 1 || !can_delimit(delimiter->front()))
    return std::unexpected(R"(needs a "delimiter" of one character, other than a quote or a line end)");
  RowForm form{.delimiter = delimiter->front()};
  const std::optional<json::Value> header = description.find("header");
  if (!header || header->is(Kind::null)) return form;
  const auto wrong = [] {
    return std::unexpected(
        fmt::format(R"(needs a "header" of at most {} strings)", with_commas(max_header_fields)));
  };
  if (!header->is(Kind::array) || header->size() > max_header_fields) return wrong();
  for (const json::Value name : header->elements()) {
    if (!name.is(Kind::string)) return wrong();
    form.header.emplace_back(name.text());
  }
  return form;
}

std::expected<RowForm, std::string> parse(json::Value description) {
  const std::optional<std::string_view> kind =
      description.is(Kind::object) ? string_in(description, "kind") : std::nullopt;
  if (kind == "csv") return parse_csv(description);
  if (kind != "avro") return std::unexpected(R"(must hold an object whose "kind" is "csv" or "avro")");
  const std::optional<std::string_view> schema = string_in(description, "schema");
  if (!schema) return std::unexpected(R"(needs a "schema" that is a string)");
  return RowForm{.kind = RowForm::Kind::avro, .schema = std::string(*schema)};
}

}  // namespace

std::expected<const RowForm*, std::string> RowForms::read(json::Value description) {
  std::expected<RowForm, std::string> form = parse(description);
  if (!form) return std::unexpected(R"("row_form" )" + form.error());
  if (const auto known = forms_.find(*form); known != forms_.end()) return &*known;

  std::size_t bytes = form->schema.size();
  for (const std::string& name : form->header) bytes += sizeof(std::string) + name.size();
  if (replayed_forms_ == max_replayed_forms || replayed_bytes_ + bytes > max_replayed_form_bytes) {
    return std::unexpected(
        fmt::format(R"(the replay has more kinds of "row_form" than the limit of {}, or of {})",
                    with_commas(max_replayed_forms), describe_bytes(max_replayed_form_bytes)));
  }
  try {
    if (form->kind == RowForm::Kind::avro) formats::avro::parse({.text = form->schema});
  } catch (const UsageError& error) {
    return std::unexpected(fmt::format(R"(the schema in "row_form" is wrong: {})", error.what()));
  }
  ++replayed_forms_;
  replayed_bytes_ += bytes;
  return keep(std::move(*form));
}

}  // namespace weir::files
