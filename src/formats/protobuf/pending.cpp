// Stands in until this folder has other sources.
#include "base/error.hpp"
#include "formats/protobuf/protobuf.hpp"

namespace weir::formats::protobuf {

[[gnu::weak]] SchemaPtr parse(const SchemaText& /*text*/) {
  throw UsageError("Protobuf is not supported yet");
}
[[gnu::weak]] SchemaPtr load(const std::filesystem::path& /*file*/,
                             std::vector<std::filesystem::path>& /*files_read*/) {
  throw UsageError("Protobuf is not supported yet");
}
[[gnu::weak]] SchemaPtr schema_for(const Layout& /*layout*/) {
  throw UsageError("Protobuf is not supported yet");
}

}  // namespace weir::formats::protobuf
