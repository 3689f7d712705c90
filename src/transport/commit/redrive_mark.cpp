#include "transport/commit/redrive_mark.hpp"

#include <fmt/format.h>

#include <charconv>

namespace weir::commit {
namespace {

constexpr std::string_view label = ":redrive1=";

}  // namespace

std::string RedriveMark::text() const {
  if (next == 0) return "";
  return fmt::format("{}{:016x}@{}{}", label, log, next,
                     passed_over == 0 ? "" : fmt::format("~{}", passed_over));
}

std::optional<RedriveMark> RedriveMark::of_stamp(std::string_view stamp) {
  if (!stamp.starts_with("weir:")) return std::nullopt;
  RedriveMark mark;
  const std::size_t at = stamp.find(label);
  if (at == std::string_view::npos) return mark;
  stamp.remove_prefix(at + label.size());
  const auto [end, error] = std::from_chars(stamp.begin(), stamp.end(), mark.log, 16);
  if (error != std::errc{} || end == stamp.end() || *end != '@') return std::nullopt;
  const auto [rest, next_error] = std::from_chars(end + 1, stamp.end(), mark.next);
  if (next_error != std::errc{}) return std::nullopt;
  if (rest != stamp.end() && *rest == '~' &&
      std::from_chars(rest + 1, stamp.end(), mark.passed_over).ec != std::errc{})
    return std::nullopt;
  return mark;
}

}  // namespace weir::commit
