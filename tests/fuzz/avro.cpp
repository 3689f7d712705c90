#include "formats/avro/avro.hpp"

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "checks.hpp"
#include "codecs.hpp"
#include "targets.hpp"

namespace weir::fuzz {
namespace {

formats::SchemaPtr parse(std::string_view text) {
  return formats::avro::parse({.language = formats::Language::avro, .text = std::string(text)});
}

bool run(const SchemaCodecs& codecs, formats::avro::Scanner& scanner, std::string_view bytes) {
  const bool is_measured = scanner.measure(bytes) == bytes.size();
  const bool is_read = codecs.run(bytes);
  require(is_measured || !is_read, "the scanner ends a value where the decoder does");
  return is_read;
}

}  // namespace

bool avro_target(std::string_view input) {
  try {
    const formats::SchemaPtr writer = parse(take_part(input, '\0'));
    formats::Layout layout{.format = formats::Format::avro};
    if (const std::string_view reader = take_part(input, '\0'); !reader.empty())
      layout.schema = parse(reader);
    return run(SchemaCodecs(*writer, layout), *formats::avro::make_scanner(writer), input) || input.empty();
  } catch (const UsageError& error) {
    check_error(error);
    return false;
  }
}

bool avro_data_target(std::string_view input) {
  static const formats::SchemaPtr schema = parse(read_fixture("seeds/avro/rich.avsc"));
  static const SchemaCodecs codecs(*schema, {.format = formats::Format::avro});
  static const auto scanner = formats::avro::make_scanner(schema);
  return run(codecs, *scanner, input);
}

}  // namespace weir::fuzz
