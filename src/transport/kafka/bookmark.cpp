#include "transport/kafka/bookmark.hpp"

#include <fmt/format.h>

#include <charconv>

namespace weir::kafka {
namespace {

constexpr std::string_view mark_and_version = "weir-load 1 ";

/// Takes a number and the space after it.
bool take_number(std::string_view& text, int base, std::uint64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  text = {end, text.end()};
  if (error != std::errc{} || !text.starts_with(' ')) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

void Fingerprint::add(std::string_view text) {
  constexpr std::uint64_t prime = 0x100'0000'01B3U;
  std::uint64_t state = (state_ ^ text.size()) * prime;  // so that where texts are cut matters
  for (const char c : text) state = (state ^ static_cast<unsigned char>(c)) * prime;
  state_ = state;
}

std::string Fingerprint::of(std::string_view text) {
  Fingerprint fingerprint;
  fingerprint.add(text);
  return fmt::format("{:016x}", fingerprint.value());
}

std::string Bookmark::encode() const {
  return fmt::format("{}{} {:016x} {}", mark_and_version, rows, fingerprint, writer);
}

std::optional<Bookmark> Bookmark::decode(std::string_view text) {
  if (!text.starts_with(mark_and_version)) return std::nullopt;
  text.remove_prefix(mark_and_version.size());
  Bookmark bookmark;
  if (!take_number(text, 10, bookmark.rows) || !take_number(text, 16, bookmark.fingerprint))
    return std::nullopt;
  bookmark.writer = text;
  return bookmark;
}

std::string bookmark_topic(std::string_view group) { return fmt::format("{}-weir-loads", group); }

}  // namespace weir::kafka
