#include "formats/protobuf/protobuf.hpp"

#include <string_view>

#include "checks.hpp"
#include "codecs.hpp"
#include "targets.hpp"

namespace weir::fuzz {

// The text of a schema is parsed by Google's library, so only data has a target.
bool protobuf_data_target(std::string_view input) {
  static const formats::SchemaPtr schema =
      formats::protobuf::parse({.language = formats::Language::protobuf, .text = read_fixture("rich.proto")});
  static const SchemaCodecs codecs(*schema, {.format = formats::Format::protobuf_nosr});
  return codecs.run(input);
}

}  // namespace weir::fuzz
