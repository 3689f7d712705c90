#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "transport/files/byte_source.hpp"

namespace weir::files {

/// Archives inside archives, as when a server compresses a .gz file again.
inline constexpr std::size_t max_archive_layers = 4;

// Each throws RunError with `name` in it.

/// A file's bytes without any gzip or zstd around them. It holds enough of them to show a signature.
std::unique_ptr<Lookahead> unpack(std::unique_ptr<ByteSource> bytes, const std::string& name);

/// The text in what unpack() gave: in UTF-8, and with lines that end in LF or CRLF. Refuses bytes that
/// are plainly some other kind of file.
std::unique_ptr<Lookahead> as_text(std::unique_ptr<Lookahead> source, const std::string& name);

inline std::unique_ptr<Lookahead> open_text(std::unique_ptr<ByteSource> bytes, const std::string& name) {
  return as_text(unpack(std::move(bytes), name), name);
}

}  // namespace weir::files
