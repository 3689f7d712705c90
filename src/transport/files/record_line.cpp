#include "transport/files/record_line.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/base64.hpp"
#include "json/writer.hpp"

namespace weir::files {
namespace {

using json::Kind;

/// Reads the fields of one line, and keeps the first thing that is wrong with them.
class Fields {
 public:
  Fields(json::Value object, RowForms& forms, Arena& arena) : object_(object), forms_(forms), arena_(arena) {}

  std::expected<RecordLine, std::string> read() {
    if (const auto replayable = find("replayable")) {
      if (!replayable->is(Kind::boolean))
        return std::unexpected(mismatch("replayable", "true or false", *replayable));
      if (!replayable->boolean()) return RecordLine{.replayable = false};
    }
    const std::optional<json::Value> topic = find("topic");
    if (!topic) return std::unexpected(R"(it has no "topic")");
    if (!topic->is(Kind::string)) return std::unexpected(mismatch("topic", "a string", *topic));

    using Long = std::numeric_limits<std::int64_t>;
    RecordLine line{.record = {.topic = arena_.copy(topic->text())}};
    line.record.partition = static_cast<std::int32_t>(
        integer("partition", 0, std::numeric_limits<std::int32_t>::max()).value_or(0));
    line.offset = integer("offset", 0, Long::max() - 1);
    line.record.timestamp = integer("ts", Long::min(), Long::max()).value_or(0);
    if (const auto key = either("key", "key_base64")) line.record.key = bytes(*key);
    if (const auto payload = either("payload", "payload_base64")) line.record.value = bytes(*payload);
    if (const auto list = either("headers", "headers_base64")) line.record.headers = headers(*list);
    line.is_dead_letter = find("stage").has_value();
    if (line.is_dead_letter) recognise_row(line.record);
    if (!problem_.empty()) return std::unexpected(std::move(problem_));
    return line;
  }

 private:
  /// The dead letter of a row holds the row's text, which need not be what Kafka would carry.
  void recognise_row(Record& record) {
    const std::optional<json::Value> file = find("file");
    if (!file || !file->is(Kind::string) || !record.value) return;
    const std::optional<json::Value> line = find("line");
    record.is_row = true;
    record.file = arena_.copy(file->text());
    record.line = line ? line->to_int64().value_or(0) : 0;
    const std::optional<json::Value> description = find("row_form");
    if (!description) return;
    const std::expected<const RowForm*, std::string> form = forms_.read(*description);
    if (!form) return complain(form.error());
    record.form = *form;
  }

  struct Field {
    std::string_view name;
    json::Value value;
    bool is_base64 = false;

    [[nodiscard]] Field part(json::Value inner) const { return {name, inner, is_base64}; }
  };

  static std::string mismatch(std::string_view name, std::string_view wanted, json::Value found) {
    return fmt::format(R"("{}" must hold {}, not {})", name, wanted, json::describe(found));
  }

  void complain(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
  }

  /// Null counts as absent.
  [[nodiscard]] std::optional<json::Value> find(std::string_view name) const {
    const std::optional<json::Value> value = object_.find(name);
    return value && !value->is(Kind::null) ? value : std::nullopt;
  }

  std::optional<Field> either(std::string_view plain_name, std::string_view base64_name) {
    const std::optional<json::Value> plain = find(plain_name);
    const std::optional<json::Value> encoded = find(base64_name);
    if (plain && encoded) complain(fmt::format(R"(it has both "{}" and "{}")", plain_name, base64_name));
    if (plain) return Field{.name = plain_name, .value = *plain};
    if (encoded) return Field{.name = base64_name, .value = *encoded, .is_base64 = true};
    return std::nullopt;
  }

  std::optional<std::int64_t> integer(std::string_view name, std::int64_t lowest, std::int64_t highest) {
    const std::optional<json::Value> value = find(name);
    if (!value) return std::nullopt;
    const std::optional<std::int64_t> number = value->is(Kind::number) ? value->to_int64() : std::nullopt;
    if (number && *number >= lowest && *number <= highest) return number;
    complain(mismatch(
        name, lowest < 0 ? "a whole number" : fmt::format("a whole number from 0 to {}", highest), *value));
    return std::nullopt;
  }

  Bytes bytes(const Field& field) {
    if (field.value.is(Kind::null)) return std::nullopt;
    if (!field.value.is(Kind::string)) {
      complain(mismatch(field.name, "a string or null", field.value));
      return std::nullopt;
    }
    if (!field.is_base64) return arena_.copy(field.value.text());
    if (const auto decoded = base64::decode(field.value.text())) return arena_.copy(*decoded);
    complain(mismatch(field.name, "Base64", field.value));
    return std::nullopt;
  }

  std::span<const Header> headers(const Field& field) {
    if (field.value.is(Kind::object)) {
      const std::span<Header> list = arena_.array<Header>(field.value.size());
      std::size_t count = 0;
      for (const json::Member member : field.value.members()) {
        list[count++] = {.name = arena_.copy(member.name), .value = bytes(field.part(member.value))};
      }
      return list;
    }
    if (!field.value.is(Kind::array) || field.value.size() % 2 != 0) {
      complain(fmt::format(R"("{}" must hold names and values in turn, or an object)", field.name));
      return {};
    }
    const std::span<Header> list = arena_.array<Header>(field.value.size() / 2);
    json::ElementIterator element = field.value.elements().begin();
    for (Header& header : list) {
      const json::Value name = *element;
      if (!name.is(Kind::string)) {
        complain(mismatch(field.name, "a string for each name", name));
        return {};
      }
      header = {.name = arena_.copy(name.text()), .value = bytes(field.part(*++element))};
      ++element;
    }
    return list;
  }

  json::Value object_;
  RowForms& forms_;
  Arena& arena_;
  std::string problem_;
};

}  // namespace

std::expected<RecordLine, std::string> parse_record_line(std::string_view text, json::Parser& parser,
                                                         RowForms& forms, Arena& arena) {
  const std::optional<json::Value> root = parser.parse(text);
  if (!root) {
    const json::SyntaxError error = parser.error();
    return std::unexpected(fmt::format("invalid JSON at byte {}: {}", error.offset, error.message));
  }
  if (!root->is(Kind::object)) return std::unexpected("expected an object, found " + json::describe(*root));
  return read_record_line(*root, forms, arena);
}

std::expected<RecordLine, std::string> read_record_line(json::Value object, RowForms& forms, Arena& arena) {
  return Fields(object, forms, arena).read();
}

}  // namespace weir::files
