#include "transport/files/value_schema.hpp"

#include <unistd.h>

#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

#include "json/parser.hpp"
#include "json/value.hpp"
#include "json/writer.hpp"
#include "transport/files/avro_container.hpp"
#include "transport/files/descriptor.hpp"
#include "transport/files/input_file.hpp"
#include "transport/files/text_source.hpp"

namespace weir::files {
namespace {

using json::Kind;

bool is_text(std::optional<json::Value> value, std::string_view text) {
  return value && value->is(Kind::string) && value->text() == text;
}

bool is_named(json::Value field, std::string_view name) {
  return field.is(Kind::object) && is_text(field.find("name"), name);
}

/// Other tools write a string of that name, which is data like any other.
bool marks_deletions(json::Value field) {
  const std::optional<json::Value> type = is_named(field, "__deleted") ? field.find("type") : std::nullopt;
  if (!type || !type->is(Kind::array)) return is_text(type, "boolean");
  bool is_boolean = false;
  for (const json::Value branch : type->elements()) is_boolean = is_boolean || is_text(branch, "boolean");
  return is_boolean;
}

void append_own_fields(std::string& out, json::Value fields) {
  bool is_keyed = false;
  for (const json::Value field : fields.elements()) is_keyed = is_keyed || marks_deletions(field);
  out += '[';
  for (const json::Value field : fields.elements()) {
    const bool is_bound = is_named(field, "WINDOWSTART") || is_named(field, "WINDOWEND");
    if (marks_deletions(field) || (is_keyed && is_bound)) continue;
    if (!out.ends_with('[')) out += ',';
    json::append_value(out, field);
  }
  out += ']';
}

std::string without_added_fields(const std::string& schema) {
  json::Parser parser;
  const std::optional<json::Value> root = parser.parse(schema);
  if (!root || !root->is(Kind::object)) return schema;
  std::string out = "{";
  for (const json::Member member : root->members()) {
    if (out.size() > 1) out += ',';
    json::append_string(out, member.name);
    out += ':';
    if (member.name == "fields" && member.value.is(Kind::array)) {
      append_own_fields(out, member.value);
    } else {
      json::append_value(out, member.value);
    }
  }
  return out + '}';
}

}  // namespace

std::optional<std::string> avro_value_schema(const std::filesystem::path& path) {
  // Even opening a FIFO would let its writer start, and closing it again would cut the writer off.
  std::error_code ignored;
  if (!inherited_descriptor(path, STDIN_FILENO) && std::filesystem::is_other(path, ignored))
    return std::nullopt;
  const InputFile file(path, [] { return false; });
  if (!file.is_regular()) return std::nullopt;
  std::unique_ptr<Lookahead> bytes = unpack(file.bytes(), file.name());
  if (!bytes->held().starts_with(avro_magic)) return std::nullopt;
  return without_added_fields(open_avro_container(std::move(bytes), file.name()).schema);
}

}  // namespace weir::files
