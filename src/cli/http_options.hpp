#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/options.hpp"
#include "console/access.hpp"

namespace weir::cli {

/// --http, --http-token-file and --http-no-token
class HttpOptions {
 public:
  explicit HttpOptions(Options options);

  /// Empty without --http. Throws UsageError.
  [[nodiscard]] std::optional<console::Access> finish() const;

 private:
  [[nodiscard]] std::optional<std::string> read_token() const;

  std::optional<std::string> place_;
  std::optional<std::filesystem::path> token_file_;
  bool needs_no_token_ = false;
};

}  // namespace weir::cli
