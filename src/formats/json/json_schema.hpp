#pragma once

#include <filesystem>
#include <vector>

#include "formats/common/schema.hpp"

/// JSON Schema, as the language of JSON_SR and of JSON sinks. All of these throw UsageError, with the
/// cause, at a schema that is wrong.
namespace weir::formats::json_schema {

/// Reads no file. Without "$schema" it is draft 7, as in Confluent's registry.
SchemaPtr parse(const SchemaText& text);

/// Reads a file and those that it refers to, which become references. Appends each path to `files_read`.
SchemaPtr load(const std::filesystem::path& file, std::vector<std::filesystem::path>& files_read);

/// The schema that ksqlDB would write these columns with.
SchemaPtr schema_for(const Layout& layout);

}  // namespace weir::formats::json_schema
