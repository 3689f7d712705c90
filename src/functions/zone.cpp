#include "functions/zone.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <iterator>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "base/system_files.hpp"
#include "base/text.hpp"

namespace weir::functions {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_id_bytes = 64;
constexpr int hour = 3600;

/// The English names of a well-known zone, and the region that they stand for when they are read.
struct Names {
  std::string_view region;
  int standard_offset;
  /// Short for standard and daylight time, then in full.
  std::array<std::string_view, 4> words;
};

// Where zones share a short name, it is read as the first.
constexpr std::array<Names, 24> known_names = {{
    {"America/New_York", -5 * hour, {"EST", "EDT", "Eastern Standard Time", "Eastern Daylight Time"}},
    {"America/Chicago", -6 * hour, {"CST", "CDT", "Central Standard Time", "Central Daylight Time"}},
    {"America/Denver", -7 * hour, {"MST", "MDT", "Mountain Standard Time", "Mountain Daylight Time"}},
    {"America/Los_Angeles", -8 * hour, {"PST", "PDT", "Pacific Standard Time", "Pacific Daylight Time"}},
    {"America/Anchorage", -9 * hour, {"AKST", "AKDT", "Alaska Standard Time", "Alaska Daylight Time"}},
    {"America/Halifax", -4 * hour, {"AST", "ADT", "Atlantic Standard Time", "Atlantic Daylight Time"}},
    {"America/St_Johns",
     -7 * hour / 2,
     {"NST", "NDT", "Newfoundland Standard Time", "Newfoundland Daylight Time"}},
    {"Pacific/Honolulu", -10 * hour, {"HST", "", "Hawaii-Aleutian Standard Time", ""}},
    {"UTC", 0, {"UTC", "", "Coordinated Universal Time", ""}},
    {"GMT", 0, {"GMT", "", "Greenwich Mean Time", ""}},
    {"Europe/London", 0, {"", "BST", "", "British Summer Time"}},
    {"Europe/Lisbon", 0, {"WET", "WEST", "Western European Standard Time", "Western European Summer Time"}},
    {"Europe/Paris", hour, {"CET", "CEST", "Central European Standard Time", "Central European Summer Time"}},
    {"Europe/Bucharest",
     2 * hour,
     {"EET", "EEST", "Eastern European Standard Time", "Eastern European Summer Time"}},
    {"Europe/Moscow", 3 * hour, {"MSK", "", "Moscow Standard Time", ""}},
    {"Africa/Johannesburg", 2 * hour, {"SAST", "", "South Africa Standard Time", ""}},
    {"Asia/Kolkata", 11 * hour / 2, {"IST", "", "India Standard Time", ""}},
    {"Asia/Shanghai", 8 * hour, {"CST", "", "China Standard Time", ""}},
    {"Asia/Hong_Kong", 8 * hour, {"HKT", "", "Hong Kong Standard Time", ""}},
    {"Asia/Tokyo", 9 * hour, {"JST", "", "Japan Standard Time", ""}},
    {"Asia/Seoul", 9 * hour, {"KST", "", "Korean Standard Time", ""}},
    {"Australia/Perth", 8 * hour, {"AWST", "", "Australian Western Standard Time", ""}},
    {"Australia/Sydney",
     10 * hour,
     {"AEST", "AEDT", "Australian Eastern Standard Time", "Australian Eastern Daylight Time"}},
    {"Pacific/Auckland",
     12 * hour,
     {"NZST", "NZDT", "New Zealand Standard Time", "New Zealand Daylight Time"}},
}};

std::string_view full_name(std::string_view abbreviation, int offset) {
  for (const Names& names : known_names) {
    if (abbreviation == names.words[0] && offset == names.standard_offset) return names.words[2];
    if (abbreviation == names.words[1] && offset == names.standard_offset + hour) return names.words[3];
  }
  return {};
}

std::vector<fs::path> zone_folders() {
  std::vector<fs::path> folders;
  const char* chosen = std::getenv("TZDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  if (chosen != nullptr && *chosen != '\0') folders.emplace_back(chosen);
  folders.emplace_back("/usr/share/zoneinfo");
  // The tool environment and an installed tree both have tzdata beside Abseil's library.
  if (const auto beside = folder_of_library("libabsl_time_zone"))
    folders.push_back(*beside / "../share/zoneinfo");
  return folders;
}

bool is_id_character(char c) {
  return to_lower(c) != to_upper(c) || is_digit(c) || c == '/' || c == '_' || c == '+' || c == '-';
}

/// With no dot and no leading slash, an id cannot leave the folder. The capital keeps out `localtime`,
/// which is the host's own zone.
bool is_region_id(std::string_view id) {
  return !id.empty() && id.size() <= max_id_bytes && id.front() >= 'A' && id.front() <= 'Z' &&
         !id.contains("//") && std::ranges::all_of(id, is_id_character);
}

/// `+2`, `+02`, `+0230`, `+02:30`, or either of the last with seconds.
std::optional<int> read_offset(std::string_view text) {
  if (text.size() < 2 || (text.front() != '+' && text.front() != '-')) return std::nullopt;
  std::string_view rest = text.substr(1);
  const bool colons = rest.contains(':');
  const std::size_t width = rest.size() == 1 ? 1 : 2;
  int seconds = 0;
  for (int weight = hour; weight > 0 && !rest.empty(); weight /= 60) {
    if (colons && weight != hour) {
      if (!rest.starts_with(':')) return std::nullopt;
      rest.remove_prefix(1);
    }
    if (rest.size() < width || !std::ranges::all_of(rest.substr(0, width), is_digit)) return std::nullopt;
    const int number = width == 1 ? rest[0] - '0' : ((rest[0] - '0') * 10) + (rest[1] - '0');
    if (number > 59) return std::nullopt;
    seconds += number * weight;
    rest.remove_prefix(width);
  }
  if (!rest.empty() || seconds > Zone::max_offset) return std::nullopt;
  return text.front() == '-' ? -seconds : seconds;
}

}  // namespace

void append_offset(std::string& out, int seconds) {
  const int size = std::abs(seconds);
  fmt::format_to(std::back_inserter(out), "{}{:02}:{:02}", seconds < 0 ? '-' : '+', size / hour,
                 size / 60 % 60);
  if (size % 60 != 0) fmt::format_to(std::back_inserter(out), ":{:02}", size % 60);
}

struct Zone::Region {
  std::string id;
  absl::TimeZone rules;
};

/// Only regions that exist are remembered, so bad names cannot fill the memory.
const Zone::Region* Zone::find_region(std::string_view id) {
  thread_local std::map<std::string_view, const Region*> seen;
  if (const auto found = seen.find(id); found != seen.end()) return found->second;
  if (!is_region_id(id)) return nullptr;

  static const std::vector<fs::path> folders = zone_folders();
  static std::mutex mutex;
  static std::map<std::string, Region, std::less<>> regions;
  for (const fs::path& folder : folders) {
    std::error_code error;
    const fs::path file = fs::absolute(folder / id, error);
    absl::TimeZone rules;
    if (!fs::is_regular_file(file, error) || !absl::LoadTimeZone(file.native(), &rules)) continue;
    const std::scoped_lock lock(mutex);
    const Region& region = regions.emplace(id, Region{.id = std::string(id), .rules = rules}).first->second;
    return seen[region.id] = &region;
  }
  return nullptr;
}

std::optional<Zone> Zone::find(std::string_view id) {
  Zone zone;
  for (const std::string_view prefix : {"UTC", "GMT", "UT", ""}) {
    if (id.size() < prefix.size() || !equals_ignoring_case(id.substr(0, prefix.size()), prefix)) continue;
    const bool bare = equals_ignoring_case(id, prefix.empty() ? "Z" : prefix);
    const std::optional<int> offset = bare ? 0 : read_offset(id.substr(prefix.size()));
    if (!offset) continue;
    zone.prefix_ = prefix;
    zone.offset_ = *offset;
    return zone;
  }
  zone.region_ = find_region(id);
  if (zone.region_ == nullptr) return std::nullopt;
  return zone;
}

std::expected<Zone, std::string> Zone::compile(std::string_view id) {
  if (const std::optional<Zone> zone = find(id)) return *zone;
  if (find_region("Europe/Paris") == nullptr) {
    return std::unexpected(
        fmt::format("the time zone {} needs the zone files: install tzdata, or set TZDIR", quote(id)));
  }
  return std::unexpected(quote(id) + " is not a time zone such as Europe/Paris, UTC or +02:00");
}

std::optional<Zone::Named> Zone::take(std::string_view& text, bool or_name) {
  std::size_t size = 0;
  while (size < text.size() && size <= max_id_bytes &&
         (is_id_character(text[size]) || (text[size] == ':' && size > 0 && is_digit(text[size - 1])))) {
    ++size;
  }
  for (std::size_t i = 0; or_name && i < known_names.size() * 4; ++i) {
    const std::string_view word = known_names[i / 4].words[i % 4];
    if (word.empty() || word.size() < size || !equals_ignoring_case(text.substr(0, word.size()), word))
      continue;
    const std::optional<Zone> zone = find(known_names[i / 4].region);
    if (!zone) return std::nullopt;
    text.remove_prefix(word.size());
    return Named{.zone = *zone, .is_standard = i % 2 == 0};
  }
  const std::optional<Zone> zone = find(text.substr(0, size));
  if (!zone) return std::nullopt;
  text.remove_prefix(size);
  return Named{.zone = *zone};
}

int Zone::offset_at(std::int64_t epoch_seconds) const {
  return region_ == nullptr ? offset_ : region_->rules.At(absl::FromUnixSeconds(epoch_seconds)).offset;
}

int Zone::offset_of_local(std::int64_t local_seconds, bool later) const {
  if (region_ == nullptr) return offset_;
  const absl::TimeZone::TimeInfo found = region_->rules.At(absl::CivilSecond(1970) + local_seconds);
  const bool second = later && found.kind == absl::TimeZone::TimeInfo::REPEATED;
  return static_cast<int>(local_seconds - absl::ToUnixSeconds(second ? found.post : found.pre));
}

void Zone::append_id(std::string& out) const {
  if (region_ != nullptr) {
    out += region_->id;
  } else if (offset_ == 0) {
    out += prefix_.empty() ? "Z" : prefix_;
  } else {
    append_offset(out += prefix_, offset_);
  }
}

void Zone::append_name(std::string& out, std::int64_t epoch_seconds, bool full) const {
  if (region_ == nullptr && (offset_ != 0 || prefix_.empty())) return append_id(out);
  std::string_view name =
      region_ == nullptr ? prefix_ : region_->rules.At(absl::FromUnixSeconds(epoch_seconds)).zone_abbr;
  const int offset = offset_at(epoch_seconds);
  if (full) name = full_name(name, offset);
  if (name.empty() || name.starts_with('+') || name.starts_with('-')) {
    append_offset(out += "GMT", offset);
  } else {
    out += name;
  }
}

}  // namespace weir::functions
