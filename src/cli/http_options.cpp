#include "cli/http_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/log_control.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "console/limits.hpp"

namespace weir::cli {
namespace {

constexpr const char* token_variable = "WEIR_HTTP_TOKEN";

}  // namespace

HttpOptions::HttpOptions(Options options) {
  const Option place = options.add({"--http", "HOST:PORT"}, place_, "Serve the console, metrics and probes");
  const Option file =
      options
          .add({"--http-token-file", "FILE"}, token_file_,
               fmt::format("Holds the token that they ask for (default: ${})", token_variable))
          .needs(place);
  options.add_flag("--http-no-token", needs_no_token_, "Ask for none, even beyond loopback")
      .needs(place)
      .excludes(file);
}

std::optional<console::Access> HttpOptions::finish() const {
  if (!place_) return std::nullopt;
  console::Access access = console::Access::at(*place_);
  if (needs_no_token_) return access;
  access.token = read_token();
  if (!access.token && !access.is_loopback) {
    throw UsageError(fmt::format("--http {} would show records to other machines, so it needs a token",
                                 printable(*place_)),
                     fmt::format("set {} or give --http-token-file; or give --http-no-token to go without",
                                 token_variable));
  }
  return access;
}

std::optional<std::string> HttpOptions::read_token() const {
  const char* variable = std::getenv(token_variable);  // NOLINT(concurrency-mt-unsafe): weir sets no variable
  if (!token_file_ && variable == nullptr) return std::nullopt;
  const std::string text =
      token_file_ ? read_text_file(*token_file_, "token file", console::limits::token_bytes) : variable;
  const std::string_view token = trim(text);
  if (token.empty() || token.size() > console::limits::token_bytes ||
      std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; })) {
    throw UsageError(fmt::format("{} must hold one word of printable ASCII, of at most {}",
                                 token_file_ ? quote(token_file_->string()) : token_variable,
                                 describe_bytes(console::limits::token_bytes)),
                     "make a token with: openssl rand -hex 16");
  }
  log::hide(token);
  return std::string(token);
}

}  // namespace weir::cli
