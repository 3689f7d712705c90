#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Numbers as spreadsheets show them: `1.234,5`, `1,234.5`, `1 234`, `1'234.5`, `1,23,456`, `1,5E+3`.
namespace weir::formats::delimited {

/// The point or comma of a number such as `1.234` or `-12,500`, where it could set off either
/// decimals or thousands.
std::optional<char> doubtful_mark(std::string_view text);

/// Rewrites the number with a decimal point and no thousands marks. A doubtful mark is taken for the
/// decimal one. False if the marks are not where a number has them.
bool to_plain_number(std::string_view text, std::string& out);

}  // namespace weir::formats::delimited
