// Stands in until this folder has other sources.
#include "base/error.hpp"
#include "formats/avro/avro.hpp"

namespace weir::formats::avro {

[[gnu::weak]] SchemaPtr parse(const SchemaText& /*text*/) { throw UsageError("Avro is not supported yet"); }
[[gnu::weak]] SchemaPtr load(const std::filesystem::path& /*file*/) {
  throw UsageError("Avro is not supported yet");
}
[[gnu::weak]] SchemaPtr schema_for(const Layout& /*layout*/) {
  throw UsageError("Avro is not supported yet");
}
[[gnu::weak]] std::unique_ptr<Scanner> make_scanner(const SchemaPtr& /*schema*/) {
  throw UsageError("Avro is not supported yet");
}

}  // namespace weir::formats::avro
