#include "transport/kafka/credentials.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/error.hpp"
#include "base/log_control.hpp"
#include "base/text.hpp"
#include "base/topic_name.hpp"

namespace weir::kafka {
namespace {

std::string lower_value(const Properties& settings, std::string_view key) {
  const auto found = settings.find(key);
  return found == settings.end() ? "" : to_lower(found->second);
}

/// What `user:password@` has after its colon, or nothing.
std::string_view password_in(std::string_view url) {
  const std::size_t scheme = url.find("://");
  if (scheme != std::string_view::npos) url.remove_prefix(scheme + 3);
  const std::size_t at = url.substr(0, url.find('/')).rfind('@');
  const std::size_t colon = url.find(':');
  return at != std::string_view::npos && colon < at ? url.substr(colon + 1, at - colon - 1) : "";
}

}  // namespace

bool is_secret(std::string_view key) {
  return key.contains("password") || key.contains("secret") || key.contains("passphrase") ||
         key.ends_with(".pem") || key == "sasl.oauthbearer.config";
}

std::vector<std::string> secrets_in(const Properties& settings) {
  std::vector<std::string> secrets;
  for (const auto& [key, value] : settings) {
    if (is_secret(key)) secrets.push_back(value);
    if (key.ends_with(".url")) secrets.emplace_back(password_in(value));
    // librdkafka quotes an OAuth configuration from the word that it could not parse.
    if (key != "sasl.oauthbearer.config") continue;
    for (const auto word : std::views::split(value, ' ')) secrets.emplace_back(std::string_view(word));
  }
  std::erase(secrets, "");
  std::ranges::sort(secrets, std::greater{}, [](const std::string& secret) { return secret.size(); });
  return secrets;
}

void mask_tokens(std::string& text) {
  constexpr std::string_view start = "eyJ";  // {" in Base64
  constexpr std::ptrdiff_t least_token_bytes = 20;
  for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
    if (at > 0 && is_topic_character(text[at - 1])) continue;  // as in "surveyJanuary"
    const std::string_view rest = std::string_view(text).substr(at);
    // A token has the same characters as a topic's name.
    const auto size = std::ranges::find_if_not(rest, is_topic_character) - rest.begin();
    if (size >= least_token_bytes) log::mask(text, std::string(rest.substr(0, size)));
  }
}

void check_login(const Properties& settings) {
  if (!lower_value(settings, "security.protocol").starts_with("sasl")) return;
  const std::string mechanism = lower_value(settings, "sasl.mechanisms");
  if (mechanism.empty() && settings.contains("sasl.password")) {
    throw UsageError("sasl.password needs sasl.mechanism", "set it to PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512");
  }
  if (mechanism == "oauthbearer" && lower_value(settings, "sasl.oauthbearer.method") != "oidc" &&
      !settings.contains("enable.sasl.oauthbearer.unsecure.jwt")) {
    throw UsageError("sasl.mechanism=OAUTHBEARER needs a way to get tokens",
                     "set sasl.oauthbearer.method=oidc and sasl.oauthbearer.token.endpoint.url");
  }
}

}  // namespace weir::kafka
