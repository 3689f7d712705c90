#include "transport/files/text_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "transport/files/compression.hpp"

namespace weir::files {
namespace {

using namespace std::string_view_literals;

/// Enough for every signature at the start of a file.
constexpr std::size_t signature_bytes = 16;

struct ForeignFormat {
  std::string_view what;
  std::string_view hint;
  std::string_view signature;
  std::size_t offset = 0;
};

constexpr std::string_view export_hint = "export its records as CSV, or as JSON lines";
constexpr std::string_view unpack_hint = "unpack it first; weir itself unpacks only gzip and zstd";

constexpr std::array<ForeignFormat, 12> foreign_formats = {{
    {"a zip archive or an Excel workbook", "unzip it, or export the sheet as CSV", "PK\x03\x04"},
    {"an empty zip archive", unpack_hint, "PK\x05\x06"},
    {"an Excel or other Office file", export_hint, "\xD0\xCF\x11\xE0"},
    {"an Avro container file", "give it with --input to a stream that has columns", "Obj\x01"},
    {"a Parquet file", export_hint, "PAR1\x15"},
    {"an SQLite database", export_hint, "SQLite format 3\0"sv},
    {"a PDF document", export_hint, "%PDF-1."},
    {"a bzip2 archive", unpack_hint, "1AY&SY", 4},
    {"an xz archive", unpack_hint, "\xFD\x37zXZ"},
    {"an LZ4 archive", unpack_hint, "\x04\x22\x4D\x18"},
    {"a 7z archive", unpack_hint, "7z\xBC\xAF"},
    {"a tar archive", unpack_hint, "\0ustar"sv, 256},
}};

void refuse_foreign_formats(std::string_view start, const std::string& name) {
  for (const ForeignFormat& format : foreign_formats) {
    if (start.size() > format.offset && start.substr(format.offset).starts_with(format.signature)) {
      throw RunError(fmt::format("cannot read {}: it is {}, not text", name, format.what),
                     std::string(format.hint));
    }
  }
}

/// Two searches are far faster than find_first_of, and a whole array may be one line.
std::size_t find_line_end(std::string_view text) { return std::min(text.find('\n'), text.find('\r')); }

/// A short first line on a pipe must not wait for a second.
std::unique_ptr<Lookahead> with_signature(std::unique_ptr<ByteSource> bytes) {
  auto source = std::make_unique<Lookahead>(std::move(bytes));
  while (source->held().size() < signature_bytes) {
    const bool has_line = find_line_end(source->held()) != std::string_view::npos;
    if (!(has_line ? source->extend_if_flowing() : source->extend())) break;
  }
  return source;
}

class Transcoder final : public Filter {
 public:
  Transcoder(std::unique_ptr<Lookahead> text, Encoding encoding)
      : Filter(std::move(text)), encoding_(encoding) {}

  std::size_t read(std::span<char> room) override {
    if (unread_.empty()) convert_more();
    const std::size_t count = unread_.copy(room.data(), room.size());
    unread_.remove_prefix(count);
    return count;
  }

  [[nodiscard]] bool paused() override { return unread_.empty() && Filter::paused(); }

 private:
  void convert_more() {
    converted_.clear();
    for (bool last = false;; last = !input().extend()) {
      input().take(convert_to_utf8(encoding_, input().held(), last, converted_));
      if (last || !converted_.empty()) break;
    }
    unread_ = converted_;
  }

  Encoding encoding_;
  std::string converted_;
  std::string_view unread_;
};

/// Turns CR into LF in a file whose lines end in CR alone. Elsewhere a lone CR is data.
class LineEnds final : public Filter {
 public:
  using Filter::Filter;

  std::size_t read(std::span<char> room) override {
    if (style_ == Style::unknown) find_style();
    if (style_ != Style::carriage_return) return input().read(room);
    while (const std::size_t count = input().read(room)) {
      if (const std::size_t kept = translate(room.first(count)); kept > 0) return kept;
    }
    return 0;
  }

 private:
  enum class Style : std::uint8_t { unknown, line_feed, carriage_return };

  void find_style() {
    if (input().held().empty() && !input().extend()) return;
    const std::size_t first = find_line_end(input().held());
    if (first == std::string_view::npos) return;
    const auto sample = [&] { return input().held().substr(first, chunk_bytes); };
    const auto plain = [&] { return sample().starts_with('\n') || sample().starts_with("\r\n"); };
    while (!plain() && sample().size() < chunk_bytes && input().extend_if_flowing()) {
    }
    style_ = !plain() && mostly_lone_returns(sample()) ? Style::carriage_return : Style::line_feed;
  }

  static bool mostly_lone_returns(std::string_view text) {
    int lead = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const char next = i + 1 < text.size() ? text[i + 1] : '\0';
      if (text[i] == '\n') --lead;
      if (text[i] == '\r' && next != '\n' && next != '\r') ++lead;
    }
    return lead > 0;
  }

  std::size_t translate(std::span<char> text) {
    std::size_t kept = 0;
    for (const char c : text) {
      if (c != '\n' || !after_return_) text[kept++] = c == '\r' ? '\n' : c;
      after_return_ = c == '\r';
    }
    return kept;
  }

  Style style_ = Style::unknown;
  bool after_return_ = false;
};

}  // namespace

std::unique_ptr<Lookahead> unpack(std::unique_ptr<ByteSource> bytes, const std::string& name) {
  std::unique_ptr<Lookahead> source = with_signature(std::move(bytes));
  for (std::size_t layers = 0; const auto compression = compression_of_content(source->held()); ++layers) {
    if (layers == max_archive_layers) {
      throw RunError(fmt::format("cannot read {}: it is compressed more than {} times over", name, layers));
    }
    source = with_signature(decompress(*compression, std::move(source), name));
  }
  return source;
}

std::unique_ptr<Lookahead> as_text(std::unique_ptr<Lookahead> source, const std::string& name) {
  refuse_foreign_formats(source->held(), name);

  const DetectedEncoding detected = detect_encoding(source->held());
  source->take(detected.mark_bytes);
  if (detected.encoding != Encoding::utf8) {
    source = std::make_unique<Lookahead>(std::make_unique<Transcoder>(std::move(source), detected.encoding));
  }
  return std::make_unique<Lookahead>(std::make_unique<LineEnds>(std::move(source)));
}

}  // namespace weir::files
