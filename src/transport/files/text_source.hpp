#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "transport/files/byte_source.hpp"

namespace weir::files {

/// Archives inside archives, as when a server compresses a .gz file again.
inline constexpr std::size_t max_archive_layers = 4;

/// The text in a file's bytes: unpacked, in UTF-8, and with lines that end in LF or CRLF.
/// Throws RunError, with `name` in it, if the bytes are plainly some other kind of file.
std::unique_ptr<Lookahead> open_text(std::unique_ptr<ByteSource> bytes, const std::string& name);

}  // namespace weir::files
