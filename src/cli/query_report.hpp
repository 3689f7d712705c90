#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "json/parser.hpp"
#include "runtime/tally.hpp"

namespace weir::cli {

/// Tells on standard error of the records that `weir query` could not use, and of nothing else.
class QueryReport {
 public:
  /// Shows the place and the cause of each of the first few.
  void add_dead_letter(std::string_view json);
  /// Gives the counts. `saved_in` is the file that has the dead letters, if one does.
  void finish(const runtime::Tally& totals, const std::optional<std::filesystem::path>& saved_in) const;

 private:
  json::Parser parser_;
  std::uint64_t count_ = 0;
};

}  // namespace weir::cli
