#pragma once

#include <filesystem>
#include <vector>

#include "formats/common/schema.hpp"

/// Thrift's binary and compact protocols; Layout::thrift_protocol picks one. Each function gives the
/// file's last struct, which is the one that may use all the others, and throws UsageError, with the
/// line and the cause, at an IDL that is wrong.
namespace weir::formats::thrift {

SchemaPtr parse(const SchemaText& text);

/// Reads a .thrift file and those that it includes. Appends each path to `files_read`.
SchemaPtr load(const std::filesystem::path& file, std::vector<std::filesystem::path>& files_read);

}  // namespace weir::formats::thrift
