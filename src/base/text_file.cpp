#include "base/text_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/open_file.hpp"
#include "base/text.hpp"

namespace weir {

std::string read_text_file(const std::filesystem::path& path, std::string_view what, std::size_t max_bytes) {
  const auto unreadable = [&] {
    return UsageError(fmt::format("cannot read the {} {}: {}", what, path.string(), describe_errno(errno)));
  };
  const OpenFile file(std::fopen(path.c_str(), "rb"));
  if (!file) throw unreadable();

  std::string bytes;
  std::array<char, 16384> chunk{};
  while (std::feof(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw unreadable();
    if (bytes.size() > max_bytes) {
      throw UsageError(fmt::format("the {} {} is larger than the limit of {}", what, path.string(),
                                   describe_bytes(max_bytes)));
    }
  }

  const DetectedEncoding detected = detect_encoding(bytes);
  bytes.erase(0, detected.mark_bytes);
  if (detected.encoding == Encoding::utf8) return bytes;
  std::string text;
  convert_to_utf8(detected.encoding, bytes, /*last=*/true, text);
  return text;
}

}  // namespace weir
