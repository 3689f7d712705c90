#include "runtime/record_json.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "json/writer.hpp"

namespace weir::runtime {
namespace {

bool is_text(const Bytes& bytes) { return !bytes || utf8::is_valid(*bytes); }

void append_bytes(std::string& out, const Bytes& bytes, bool as_text) {
  if (!bytes) {
    out += "null";
  } else if (as_text) {
    json::append_string(out, *bytes);
  } else {
    json::append_string(out, base64::encode(*bytes));
  }
}

void append_label(std::string& out, std::string_view name, bool as_text) {
  out.append(",\"").append(name).append(as_text ? "\":" : "_base64\":");
}

void append_bytes_member(std::string& out, std::string_view name, const Bytes& bytes) {
  const bool as_text = is_text(bytes);
  append_label(out, name, as_text);
  append_bytes(out, bytes, as_text);
}

void append_headers(std::string& out, std::span<const Header> headers) {
  const bool as_text = std::ranges::all_of(headers, is_text, &Header::value);
  append_label(out, "headers", as_text);
  char separator = '[';
  for (const Header& header : headers) {
    out += separator;
    append_name(out, header.name);
    out += ',';
    append_bytes(out, header.value, as_text);
    separator = ',';
  }
  out += ']';
}

}  // namespace

void append_name(std::string& out, std::string_view name) {
  if (utf8::is_valid(name)) {
    json::append_string(out, name);
  } else {
    json::append_string(out, printable(name));
  }
}

void append_place_members(std::string& out, const Record& record) {
  out += "\"topic\":";
  append_name(out, record.topic);
  out += ",\"partition\":";
  json::append_integer(out, record.partition);
  out += ",\"offset\":";
  json::append_integer(out, record.offset);
  out += ",\"ts\":";
  json::append_integer(out, record.timestamp);
}

void append_file_members(std::string& out, const Record& record) {
  out += R"(,"file":)";
  append_name(out, record.file);
  out += R"(,"line":)";
  json::append_integer(out, record.line);
}

void append_row_members(std::string& out, const Record& record) {
  append_file_members(out, record);
  if (record.form == nullptr) return;
  const RowForm& form = *record.form;
  if (form.kind == RowForm::Kind::avro) {
    out += R"(,"row_form":{"kind":"avro","schema":)";
    append_name(out, form.schema);
    out += '}';
    return;
  }
  out += R"(,"row_form":{"kind":"csv","delimiter":)";
  append_name(out, {&form.delimiter, 1});
  out += R"(,"header":[)";
  for (const std::string& name : form.header) {
    if (&name != &form.header.front()) out += ',';
    append_name(out, name);
  }
  out += "]}";
}

void append_record_members(std::string& out, const Record& record) {
  append_place_members(out, record);
  if (!record.headers.empty()) append_headers(out, record.headers);
  append_bytes_member(out, "key", record.key);
  append_bytes_member(out, "payload", record.value);
}

}  // namespace weir::runtime
