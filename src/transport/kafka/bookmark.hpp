#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace weir::kafka {

/// A 64-bit FNV-1a hash of a list of texts. It is stored, so it must never change.
class Fingerprint {
 public:
  void add(std::string_view text);
  [[nodiscard]] std::uint64_t value() const { return state_; }

  /// That of one text, as sixteen hexadecimal digits.
  [[nodiscard]] static std::string of(std::string_view text);

 private:
  std::uint64_t state_ = 0xCBF2'9CE4'8422'2325U;
};

/// How far a load has come: a value in the group's bookmark topic.
struct Bookmark {
  std::uint64_t rows = 0;
  /// Of those rows.
  std::uint64_t fingerprint = 0;
  /// The run that wrote it. It has no spaces.
  std::string writer;

  bool operator==(const Bookmark&) const = default;

  [[nodiscard]] std::string encode() const;
  /// Empty for any other text, such as a later version's.
  [[nodiscard]] static std::optional<Bookmark> decode(std::string_view text);
};

/// By key.
using Bookmarks = std::map<std::string, Bookmark, std::less<>>;

std::string bookmark_topic(std::string_view group);

}  // namespace weir::kafka
