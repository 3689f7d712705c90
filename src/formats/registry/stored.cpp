#include "formats/registry/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/topic_name.hpp"
#include "formats/registry/registry.hpp"
#include "json/writer.hpp"

namespace weir::formats::registry {
namespace {

using json::Kind;

/// In the order of Language.
constexpr std::array<std::string_view, 4> type_names = {"AVRO", "PROTOBUF", "JSON", "THRIFT"};

std::string as_json(std::string_view text) {
  std::string out;
  json::append_string(out, text);
  return out;
}

std::optional<Link> read_link(json::Value object) {
  const std::optional<std::string_view> name = read_text(object, "name");
  const std::optional<std::string_view> subject = read_text(object, "subject");
  if (!name || !subject) return std::nullopt;
  // Confluent writes -1 for the latest version, which reads as 0 here.
  return Link{.name = std::string(*name),
              .subject = std::string(*subject),
              .version = read_number(object, "version")};
}

}  // namespace

std::string_view type_name(Language language) { return type_names[static_cast<std::size_t>(language)]; }

std::optional<Language> find_language(std::string_view type) {
  const auto* found = std::ranges::find(type_names, type);
  if (found == type_names.end()) return std::nullopt;
  return static_cast<Language>(found - type_names.begin());
}

std::string to_json(const Stored& stored) {
  std::string out = "{";
  if (stored.id != 0) out += fmt::format(R"("id":{},)", stored.id);
  if (stored.version != 0) out += fmt::format(R"("version":{},)", stored.version);
  // Registries from before there were other languages refuse a request that names one.
  if (stored.type != "AVRO") out += fmt::format(R"("schemaType":{},)", as_json(stored.type));
  std::string_view separator = R"("references":[)";
  for (const Link& link : stored.links) {
    out += fmt::format(R"({}{{"name":{},"subject":{},"version":{}}})", std::exchange(separator, ","),
                       as_json(link.name), as_json(link.subject), link.version);
  }
  if (!stored.links.empty()) out += "],";
  return out + R"("schema":)" + as_json(stored.text) + "}";
}

std::optional<Stored> read_stored(json::Value object) {
  const std::optional<std::string_view> text = read_text(object, "schema");
  if (!text) return std::nullopt;
  Stored stored{.id = read_number(object, "id"),
                .version = read_number(object, "version"),
                .type = std::string(read_text(object, "schemaType").value_or("AVRO")),
                .text = std::string(*text)};
  const std::optional<json::Value> references = object.find("references");
  if (!references || references->is(Kind::null)) return stored;
  if (!references->is(Kind::array)) return std::nullopt;
  for (const json::Value reference : references->elements()) {
    std::optional<Link> link = read_link(reference);
    if (!link) return std::nullopt;
    stored.links.push_back(std::move(*link));
  }
  return stored;
}

std::int32_t read_number(json::Value object, std::string_view name) {
  const std::optional<json::Value> member = object.is(Kind::object) ? object.find(name) : std::nullopt;
  const std::int64_t number = member ? member->to_int64().value_or(0) : 0;
  return number > 0 && std::in_range<std::int32_t>(number) ? static_cast<std::int32_t>(number) : 0;
}

std::optional<std::string_view> read_text(json::Value object, std::string_view name) {
  const std::optional<json::Value> member = object.is(Kind::object) ? object.find(name) : std::nullopt;
  if (!member || !member->is(Kind::string)) return std::nullopt;
  return member->text();
}

std::string escape(std::string_view subject) {
  std::string out;
  for (const char c : subject) {
    // A leading dot could make "..", or a hidden file.
    if (is_topic_character(c) && (c != '.' || !out.empty())) {
      out += c;
    } else {
      out += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return out;
}

std::string format_guid(std::string_view guid) {
  std::string out;
  for (std::size_t i = 0; i < guid.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
    out += fmt::format("{:02x}", static_cast<unsigned char>(guid[i]));
  }
  return out;
}

}  // namespace weir::formats::registry
