#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "state/shard.hpp"

namespace weir::state {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

using Changelog = std::vector<std::pair<std::string, std::optional<std::string>>>;

inline Changelog changes_of(Shard& shard) {
  Changelog changes;
  shard.log_changes([&](std::string_view key, Bytes value) { changes.emplace_back(key, value); });
  return changes;
}

inline std::size_t count_items(Shard& shard, std::string_view list) {
  std::vector<Shard::Item> items;
  shard.scan(list, "", "", items);
  return items.size();
}

/// The message of the RunError that `action` throws.
template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const RunError& error) {
    return error.what();
  }
  return "no error";
}

inline void write_file(const std::filesystem::path& path, std::string_view text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

}  // namespace weir::state
