#pragma once

#include <cstdint>

#include "transport/files/byte_source.hpp"
#include "transport/files/splitter.hpp"

namespace weir::files {

/// How many lines that are not blank decide a layout.
inline constexpr int layout_sample_lines = 64;

/// Whether the text that was looked at stays in the source, or is used up to save memory.
enum class Sampling : std::uint8_t { keep, consume };

/// Tells the layout of JSON rows from the start of a text. Without `named_json`, it is Layout::lines
/// unless the first line plainly opens a value that the next lines go on with.
Layout detect_layout(Lookahead& text, bool named_json, Sampling sampling);

}  // namespace weir::files
