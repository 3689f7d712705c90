#pragma once

#include <cstdint>
#include <functional>

#include "redrive/letter.hpp"
#include "transport/files/input_file.hpp"

namespace weir::redrive {

using TakeLetter = std::function<void(const Letter&)>;

/// Hands over the letters of a record file, and gives the number of its records that hold none.
/// Throws UsageError at a broken line, and RunError if the file cannot be read to its end.
std::uint64_t read_letters(const files::InputFile& file, LetterReader& reader, const TakeLetter& take);

}  // namespace weir::redrive
