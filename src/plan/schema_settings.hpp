#pragma once

#include <optional>
#include <string>

#include "plan/catalog.hpp"
#include "plan/properties.hpp"

/// The properties that tie a stream to schemas, in files or in a registry. The stream's topics and
/// formats are known. All throw ScriptError.
namespace weir::plan {

/// For a declared stream: loads its schemas, and infers the key or value columns that it leaves out.
void apply_source_schemas(const Properties& properties, Catalog& catalog, Stream& stream);

/// For a query's result, whose first source is `source`.
void apply_sink_schemas(const Properties& properties, Catalog& catalog, const Stream& source, Stream& stream);

/// The one property that gives the layout a schema, if any does.
std::optional<std::string> schema_property(const Properties& properties, const formats::Layout& layout);

/// A schema's error as one of the script. `file` is as the script names it.
ScriptError schema_error(Span span, const UsageError& error, const Script& script,
                         const std::optional<std::string>& file);

}  // namespace weir::plan
