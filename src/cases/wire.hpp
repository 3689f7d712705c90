#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cases/case_registry.hpp"
#include "cases/datum.hpp"
#include "formats/common/layout.hpp"

/// Between the keys and values of a case and their bytes, through the real codecs.
namespace weir::cases {

using OwnedBytes = std::optional<std::string>;

/// The bytes of a record's `key_base64` or `value_base64`, if it has that member. Throws UsageError.
OwnedBytes raw_bytes_in(const Datum& record, bool is_key);

/// An input's key or value, whichever the layout is of, as a producer would write it. Throws UsageError.
OwnedBytes serialize(const Datum& record, const formats::Layout& layout, CaseRegistry& schemas);

/// What a consumer would find in the bytes: it goes by the schema that they name, not by the columns.
/// Throws UsageError if they cannot be read.
Datum deserialize(std::string_view bytes, const formats::Layout& layout, CaseRegistry& schemas);

/// Bytes of no known format: text if they are UTF-8.
Datum text_or_bytes(std::string_view bytes);

}  // namespace weir::cases
