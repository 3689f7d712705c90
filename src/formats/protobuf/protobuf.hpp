#pragma once

#include <filesystem>
#include <vector>

#include "formats/common/schema.hpp"

/// Protobuf's binary encoding. Each gives the file's first message, and throws UsageError, with the
/// cause, at a schema that is wrong. Google's and Confluent's own imports are built in.
namespace weir::formats::protobuf {

SchemaPtr parse(const SchemaText& text);

/// Reads a .proto file and its imports, which become references. Appends each path to `files_read`.
SchemaPtr load(const std::filesystem::path& file, std::vector<std::filesystem::path>& files_read);

/// The schema that ksqlDB would write these columns with. Throws if Protobuf cannot hold them.
SchemaPtr schema_for(const Layout& layout);

}  // namespace weir::formats::protobuf
