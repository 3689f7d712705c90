#include "formats/registry/access.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <ranges>
#include <string_view>
#include <utility>

#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/log_control.hpp"
#include "base/system_files.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace weir::formats::registry {
namespace {

/// The second is ksqlDB's.
constexpr std::array<std::string_view, 2> prefixes = {"schema.registry.", "ksql.schema.registry."};

/// Without a prefix. The TLS names are those of Confluent's Python client, and then Java's.
constexpr auto known_names = std::to_array<std::string_view>({
    "url",
    "basic.auth.credentials.source",
    "basic.auth.user.info",
    "bearer.auth.credentials.source",
    "bearer.auth.token",
    "bearer.auth.logical.cluster",
    "bearer.auth.identity.pool.id",
    "ssl.ca.location",
    "ssl.certificate.location",
    "ssl.key.location",
    "ssl.key.password",
    "ssl.truststore.type",
    "ssl.truststore.location",
    "ssl.truststore.certificates",
    "ssl.keystore.type",
    "ssl.keystore.location",
    "ssl.keystore.certificate.chain",
    "ssl.keystore.key",
    "ssl.endpoint.identification.algorithm",
});

std::string_view without_prefix(std::string_view name) {
  for (const std::string_view prefix : prefixes) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

/// The settings by their names without a prefix. One with a prefix wins.
class Properties {
 public:
  explicit Properties(const Settings& settings) {
    for (const auto& [full_name, value] : settings) {
      const std::string name(without_prefix(full_name));
      if (std::ranges::contains(known_names, std::string_view(name))) {
        if (name != full_name || !values_.contains(name)) values_[name] = trim(value);
      } else if (is_registry_setting(full_name)) {
        const std::vector<std::string> names(known_names.begin(), known_names.end());
        throw UsageError("the schema registry has no setting " + quote(full_name), suggest(name, names));
      }
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::string get(const std::string& name) const { return has(name) ? values_.at(name) : ""; }

  /// A value that goes into a request as it is.
  [[nodiscard]] std::string get_header(const std::string& name) const {
    std::string value = get(name);
    if (std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; })) return value;
    throw UsageError(name + " may hold only printable ASCII characters");
  }

  void expect(const std::string& name, const std::vector<std::string>& choices) const {
    if (get(name).empty() || std::ranges::contains(choices, to_upper(get(name)))) return;
    std::string list;
    for (const std::string& choice : choices) list += (list.empty() ? "" : " or ") + choice;
    throw UsageError(fmt::format("for the schema registry, {} can only be {}", name, list));
  }

  [[nodiscard]] Pem get_pem(const std::string& file, const std::string& java_file,
                            const std::string& java_text) const {
    const std::string& name = get(file).empty() ? java_file : file;
    Pem pem{.file = get(name)};
    if (pem.file.empty()) {
      pem.text = get(java_text);
    } else if (!read_text_file(pem.file, name + " file", limits::schema_bytes).contains("-----BEGIN ")) {
      throw UsageError(fmt::format("the {} file {} is not PEM", name, printable(pem.file)),
                       "export a JKS or PKCS #12 store as PEM first");
    }
    return pem;
  }

 private:
  Settings values_;
};

class Url {
 public:
  explicit Url(const std::string& text)
      : is_valid_(curl_url_set(handle_.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK) {}

  [[nodiscard]] bool is_valid() const { return is_valid_; }

  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    if (curl_url_get(handle_.get(), part, &text, flags) != CURLUE_OK) return "";
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text;
  }

  std::string take(CURLUPart part) {
    std::string text = get(part, CURLU_URLDECODE);
    curl_url_set(handle_.get(), part, nullptr, 0);
    return text;
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
  bool is_valid_;
};

std::string authorize(const std::string& in_url, const Properties& properties, Access& access) {
  const std::string token = properties.get_header("bearer.auth.token");
  const std::string given = properties.get("basic.auth.user.info");
  const bool prefers_url = to_upper(properties.get("basic.auth.credentials.source")) == "URL";
  const std::string user_info = given.empty() || (prefers_url && !in_url.empty()) ? in_url : given;
  if (!token.empty() && !user_info.empty())
    throw UsageError("the schema registry is given both a password and bearer.auth.token; keep one");
  if (!token.empty()) return "Bearer " + access.secrets.emplace_back(token);
  if (user_info.empty()) return "";
  if (!user_info.contains(':')) throw UsageError("basic.auth.user.info should be USER:PASSWORD");
  access.secrets.push_back(user_info.substr(user_info.find(':') + 1));
  return "Basic " + access.secrets.emplace_back(base64::encode(user_info));
}

Address read_address(const std::string& text, const Properties& properties, Access& access) {
  Url url(text);
  const std::string scheme = url.get(CURLUPART_SCHEME);
  // An "@" in the path is the end of a password that has a "/" in it.
  if (!url.is_valid() || (scheme != "http" && scheme != "https") || !url.get(CURLUPART_QUERY).empty() ||
      !url.get(CURLUPART_FRAGMENT).empty() || url.get(CURLUPART_PATH).contains('@')) {
    throw UsageError(
        fmt::format("the schema registry's URL number {} is not of the form http[s]://HOST[:PORT][/PATH]",
                    access.addresses.size() + 1),
        "a password in a URL needs percent escapes for , / ? # and @; basic.auth.user.info needs none");
  }
  const std::string user = url.take(CURLUPART_USER);
  const std::string password = url.take(CURLUPART_PASSWORD);
  const std::string host = to_lower(url.get(CURLUPART_HOST));
  Address address{.url = url.get(CURLUPART_URL),
                  .authorization = authorize(user.empty() ? "" : user + ":" + password, properties, access),
                  .is_loopback = host == "localhost" || host == "[::1]" || host.starts_with("127.")};
  while (address.url.ends_with('/')) address.url.pop_back();
  return address;
}

void read_tls(const Properties& properties, Access& access) {
  properties.expect("ssl.truststore.type", {"PEM"});
  properties.expect("ssl.keystore.type", {"PEM"});
  access.authorities =
      properties.get_pem("ssl.ca.location", "ssl.truststore.location", "ssl.truststore.certificates");
  access.certificate = properties.get_pem("ssl.certificate.location", "ssl.keystore.location",
                                          "ssl.keystore.certificate.chain");
  access.key = properties.get_pem("ssl.key.location", "ssl.keystore.location", "ssl.keystore.key");
  access.key_password = access.secrets.emplace_back(properties.get("ssl.key.password"));

  const std::string identification = "ssl.endpoint.identification.algorithm";
  properties.expect(identification, {"HTTPS", "NONE"});
  access.checks_host_name =
      !properties.has(identification) || to_upper(properties.get(identification)) == "HTTPS";

  if (access.authorities.file.empty() && access.authorities.text.empty()) {
    SystemAuthorities system = system_authorities();
    access.authorities.file = std::move(system.file);
    access.authority_folder = std::move(system.folder);
  }
}

}  // namespace

bool is_registry_setting(std::string_view name) {
  return without_prefix(name) != name || name.starts_with("basic.auth.") || name.starts_with("bearer.auth.");
}

Access read_access(const std::string& urls, const Settings& settings) {
  const Properties properties(settings);
  properties.expect("basic.auth.credentials.source", {"USER_INFO", "URL"});
  properties.expect("bearer.auth.credentials.source", {"STATIC_TOKEN"});

  Access access;
  for (const auto url : std::views::split(urls, ',')) {
    Address address = read_address(std::string(trim(std::string_view(url))), properties, access);
    access.addresses.push_back(std::move(address));
  }
  for (const auto& [name, header] :
       {std::pair("bearer.auth.logical.cluster", "target-sr-cluster: "),
        std::pair("bearer.auth.identity.pool.id", "Confluent-Identity-Pool-Id: ")}) {
    if (!properties.get(name).empty()) access.headers.push_back(header + properties.get_header(name));
  }
  read_tls(properties, access);
  std::erase(access.secrets, "");
  for (const std::string& secret : access.secrets) log::hide(secret);
  return access;
}

}  // namespace weir::formats::registry
