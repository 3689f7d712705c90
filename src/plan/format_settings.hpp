#pragma once

#include <string>
#include <string_view>

#include "plan/plan.hpp"
#include "plan/properties.hpp"
#include "plan/settings.hpp"

/// The properties that say how a stream's columns lie in its bytes. All throw ScriptError.
namespace weir::plan {

/// At any depth. Such a type cannot be a key.
bool has_map(const Type& type);

/// KEY_ or VALUE_, as the layout is, and then `suffix`.
std::string own_property(const formats::Layout& layout, std::string_view suffix);
/// Where the layout's format is given, or else the stream's name.
Span format_span(const Properties& properties, const formats::Layout& layout);

/// Sets the formats of a declared stream, and their options.
void declare_formats(const Properties& properties, const Settings& settings, Stream& stream);

/// The same for a query's result, whose columns are known. What the clause leaves out is as in `source`.
void inherit_formats(const Properties& properties, const Settings& settings, const Stream& source,
                     bool drops_key, Stream& stream);

/// Whether the script asks for a single value column to be a bare value, and the format allows it.
bool asks_for_bare_value(const Properties& properties, const Settings& settings, formats::Format format);

/// Once the columns are known: settles their wrapping, and checks that the formats can hold them.
void finish_formats(const Properties& properties, const Settings& settings, Stream& stream);

}  // namespace weir::plan
