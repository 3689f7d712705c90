#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/options.hpp"
#include "types/number_text.hpp"

namespace weir::cli {

/// --sample, for the commands that infer columns.
class SampleOption {
 public:
  void add(Options options, const std::string& help) { options.add({"--sample", "ROWS|all"}, text_, help); }

  /// Empty if it was not given. Throws UsageError.
  [[nodiscard]] std::optional<std::uint64_t> rows() const {
    if (!text_) return std::nullopt;
    if (text_ == "all") return std::numeric_limits<std::uint64_t>::max();
    const std::optional<std::int64_t> count = parse_integer(*text_);
    if (!count || *count < 1)
      throw UsageError("--sample takes a number of rows or all, not " + quote(*text_));
    return static_cast<std::uint64_t>(*count);
  }

 private:
  std::optional<std::string> text_;
};

}  // namespace weir::cli
