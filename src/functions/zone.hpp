#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

namespace weir::functions {

/// Appends seconds ahead of UTC as `+01:30`, with the seconds too if there are any.
void append_offset(std::string& out, int seconds);

/// A time zone: a region such as Europe/Oslo, or a fixed offset. Cheap to copy. The default is UTC.
class Zone {
 public:
  static constexpr std::size_t cache_size = 1024;
  static constexpr int max_offset = 18 * 3600;

  /// Reads what Java's ZoneId.of does: a region, `Z`, `+02`, `-0330`, `+02:00`, `UTC` or `GMT+2`.
  static std::expected<Zone, std::string> compile(std::string_view id);

  /// Seconds ahead of UTC at an instant.
  [[nodiscard]] int offset_at(std::int64_t epoch_seconds) const;
  /// Seconds ahead of UTC when the zone's clocks show a time. For a time that they skip, it is the
  /// offset before the change; so too for one that they show twice, unless `later`.
  [[nodiscard]] int offset_of_local(std::int64_t local_seconds, bool later) const;

  void append_id(std::string& out) const;
  /// `PDT`, or `Pacific Daylight Time` if `full`. A zone without such a name is written as `GMT-03:00`.
  void append_name(std::string& out, std::int64_t epoch_seconds, bool full) const;

  struct Named;
  /// Takes a zone's id off the front of text; or its name, if `or_name`.
  static std::optional<Named> take(std::string_view& text, bool or_name);

 private:
  struct Region;
  static const Region* find_region(std::string_view id);
  static std::optional<Zone> find(std::string_view id);

  const Region* region_ = nullptr;
  int offset_ = 0;
  std::string_view prefix_ = "UTC";  // of a fixed offset's id
};

struct Zone::Named {
  Zone zone;
  /// It was named by its standard time, which is the later of a time that clocks show twice.
  bool is_standard = false;
};

}  // namespace weir::functions
