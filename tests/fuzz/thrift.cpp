#include "formats/thrift/thrift.hpp"

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "checks.hpp"
#include "codecs.hpp"
#include "targets.hpp"

namespace weir::fuzz {
namespace {

using formats::ThriftProtocol;

formats::SchemaPtr parse(std::string_view text) {
  return formats::thrift::parse({.language = formats::Language::thrift, .text = std::string(text)});
}

SchemaCodecs codecs_of(const formats::Schema& schema, ThriftProtocol protocol) {
  return {schema, {.format = formats::Format::thrift, .thrift_protocol = protocol}};
}

}  // namespace

bool thrift_target(std::string_view input) {
  try {
    const formats::SchemaPtr schema = parse(take_part(input, '\0'));
    return codecs_of(*schema, ThriftProtocol::compact).run(input) || input.empty();
  } catch (const UsageError& error) {
    check_error(error);
    return false;
  }
}

bool thrift_data_target(std::string_view input) {
  static const formats::SchemaPtr schema = parse(read_fixture("seeds/thrift/rich.thrift"));
  static const SchemaCodecs binary = codecs_of(*schema, ThriftProtocol::binary);
  static const SchemaCodecs compact = codecs_of(*schema, ThriftProtocol::compact);
  const bool is_binary = binary.run(input);
  return compact.run(input) || is_binary;
}

}  // namespace weir::fuzz
