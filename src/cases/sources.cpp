#include "cases/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cases/case_registry.hpp"
#include "cases/records.hpp"
#include "formats/serde/schemas.hpp"
#include "sql/parser.hpp"

namespace weir::cases {
namespace {

using formats::Layout;
using Kind = Datum::Kind;
using Lines = std::vector<std::string>;

/// Spells columns in one way, so that equal schemas are equal text: keys, values, then headers.
class SchemaSpeller {
 public:
  void add(const std::string& name, const Type& type, bool is_key) {
    (is_key ? keys_ : values_).push_back(spell(name, type) + (is_key ? " KEY" : ""));
  }
  void add_header(const std::string& name, const Type& type, const std::optional<std::string>& header) {
    headers_.push_back(spell(name, type) + (header ? fmt::format(" HEADER('{}')", *header) : " HEADERS"));
  }

  [[nodiscard]] std::string text() const {
    Lines all = keys_;
    all.insert(all.end(), values_.begin(), values_.end());
    all.insert(all.end(), headers_.begin(), headers_.end());
    return fmt::to_string(fmt::join(all, ", "));
  }

 private:
  static std::string spell(const std::string& name, const Type& type) {
    return spell_name(name) + " " + type.to_string();
  }

  Lines keys_;
  Lines values_;
  Lines headers_;
};

std::string spell_schema(const plan::Stream& stream) {
  SchemaSpeller speller;
  for (const Field& column : stream.key.columns) speller.add(column.name, column.type, true);
  for (const Field& column : stream.value.columns) speller.add(column.name, column.type, false);
  for (const plan::HeaderColumn& column : stream.headers) {
    speller.add_header(column.field.name, column.field.type, column.name);
  }
  return speller.text();
}

std::string spell_schema(const std::string& columns) {
  SchemaSpeller speller;
  try {
    for (const sql::ColumnDefinition& column : sql::parse_columns(columns)) {
      if (column.is_header) {
        speller.add_header(column.name.text, column.type, column.header_name);
      } else {
        speller.add(column.name.text, column.type, column.is_key);
      }
    }
  } catch (const ScriptError& error) {
    throw UsageError(fmt::format("the expected schema {} cannot be read: {}", quote(columns), error.what()));
  }
  return speller.text();
}

/// A format's property by ksqlDB's name for it.
std::string property_of(const Layout& layout, const std::string& name) {
  if (name == "delimiter") return {layout.delimiter};
  if (name == "schemaId") return layout.schema_id ? std::to_string(*layout.schema_id) : "none";
  // Protobuf's wrapper types always read as the values that they wrap.
  if (name == "unwrapPrimitives")
    return traits_of(layout.format).language == formats::Language::protobuf ? "true" : "false";
  if (name != "fullSchemaName")
    throw UsageError(fmt::format("the format property {} is not supported yet", quote(name)));
  return traits_of(layout.format).language ? std::string(schema_of(layout)->full_name()) : "none";
}

class SourceChecker {
 public:
  SourceChecker(const plan::Stream& stream, Lines& lines) : stream_(stream), lines_(lines) {}

  void check(const Datum& source) {
    if (const auto type = source.find_text("type"))
      expect("type", to_upper(*type), stream_.table ? "TABLE" : "STREAM");
    if (const auto schema = source.find_text("schema"))
      expect("schema", spell_schema(*schema), spell_schema(stream_));
    if (const Datum* is_source = source.find("isSource", Kind::boolean)) {
      expect("isSource", is_source->text, stream_.is_read_only ? "true" : "false");
    }
    for (const Layout* layout : {&stream_.key, &stream_.value}) {
      check_format(source, *layout);
      check_features(source, side_of(layout->is_key) + "Features", *layout);
    }
  }

 private:
  void expect(std::string_view what, std::string_view expected, std::string_view found) {
    if (expected == found) return;
    lines_.push_back(fmt::format("{}: {}: expected {}, found {}", stream_.name, what, expected, found));
  }

  void check_format(const Datum& source, const Layout& layout) {
    const std::string member = side_of(layout.is_key) + "Format";
    const Datum* format = source.find(member);
    if (format == nullptr || format->is(Kind::null)) return;
    const std::optional<std::string> name =
        format->is(Kind::object) ? format->find_text("format") : source.find_text(member);
    if (name) expect(member, to_upper(*name), name_of(layout.format));
    if (!format->is(Kind::object)) return;

    check_features(*format, "features", layout);
    if (layout.is_key) check_window(*format);
    if (const Datum* properties = format->find("properties", Kind::object)) {
      const Layout& written = layout.is_key ? stream_.writing.key : layout;
      for (const Datum& property : properties->items) {
        expect(member + " " + property.name, property.to_text(), property_of(written, property.name));
      }
    }
  }

  void check_window(const Datum& format) {
    const std::string type = to_upper(format.find_text("windowType").value_or("none"));
    const std::optional<std::int64_t> size = stream_.window ? stream_.window->size_millis : std::nullopt;
    std::string found = stream_.window ? "SESSION" : "NONE";
    if (size) found = stream_.is_hopping ? "HOPPING" : "TUMBLING";
    expect("windowType", type, found);
    if (const std::optional<std::int64_t> expected = format.find_integer("windowSize")) {
      expect("windowSize", std::to_string(*expected), size ? std::to_string(*size) : "none");
    }
  }

  /// Features are compared by their effect: without one, a format wraps if it can.
  void check_features(const Datum& owner, const std::string& member, const Layout& layout) {
    if (owner.find(member, Kind::list) == nullptr) return;
    const formats::FormatTraits& traits = traits_of(layout.format);
    bool wraps = traits.wraps;
    for (const Datum& feature : owner.list(member, Kind::text)) {
      if (feature.text != "WRAP_SINGLES" && feature.text != "UNWRAP_SINGLES") {
        throw UsageError(fmt::format("the feature {} is not supported yet", quote(feature.text)));
      }
      wraps = feature.text == "WRAP_SINGLES";
    }
    const auto describe = [](bool is_wrapped) { return is_wrapped ? "a record" : "a bare value"; };
    if (!layout.columns.empty()) expect(member, describe(wraps), describe(traits.wraps && layout.wrapped));
  }

  const plan::Stream& stream_;
  Lines& lines_;
};

}  // namespace

Lines compare_sources(const Datum& body, const plan::Plan& plan) {
  const Datum* post = body.find("post", Kind::object);
  if (post == nullptr) return {};
  for (const Datum& member : post->items) {
    if (member.name == "sources" || member.name.starts_with("comment")) continue;
    throw UsageError(fmt::format(R"({} in "post" is not supported yet)", quote(member.name)));
  }
  Lines lines;
  for (const Datum& source : post->list("sources", Kind::object)) {
    const std::string name = source.required_text("name");
    if (const plan::Stream* stream = find_stream(plan, name)) {
      SourceChecker(*stream, lines).check(source);
    } else {
      lines.push_back("the script has no stream or table " + quote(name));
    }
  }
  return lines;
}

}  // namespace weir::cases
