// Stands in until this folder has other sources.
#include "base/error.hpp"
#include "formats/thrift/thrift.hpp"

namespace weir::formats::thrift {

[[gnu::weak]] SchemaPtr parse(const SchemaText& /*text*/) { throw UsageError("Thrift is not supported yet"); }
[[gnu::weak]] SchemaPtr load(const std::filesystem::path& /*file*/,
                             std::vector<std::filesystem::path>& /*files_read*/) {
  throw UsageError("Thrift is not supported yet");
}

}  // namespace weir::formats::thrift
