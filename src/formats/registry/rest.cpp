#include "formats/registry/rest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "formats/registry/backend.hpp"
#include "formats/registry/http.hpp"
#include "formats/registry/limits.hpp"
#include "json/parser.hpp"

namespace weir::formats::registry {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto first_pause = 100ms;
constexpr auto longest_pause = 5000ms;
constexpr auto patience_interval = 50ms;
constexpr auto default_patience = 5s;
/// A run that is stopping still gets an answer from a registry that is well.
constexpr auto least_transfer_time = 1s;
constexpr auto reminder_interval = 30s;
constexpr std::size_t shown_characters = 1000;

/// What a request is for, which decides the answers that settle it.
enum class Purpose : std::uint8_t { fetch, fetch_guid, look_up, add };

/// What came of one exchange. Without trouble, the registry has given its word.
struct Answer {
  std::optional<Stored> schema;
  std::string trouble;
  long status = 0;
};

/// The subject, the version and the schema, in this order.
bool says_missing(std::int32_t error_code) { return error_code >= 40401 && error_code <= 40403; }

std::string_view advice_for(long status) {
  if (status == 401) return "; check basic.auth.user.info or bearer.auth.token";
  if (status == 403) return "; check what these credentials may do";
  if (status == 404 || status == 405) return "; check that the URL is that of a Confluent-compatible API";
  return status / 100 == 3 ? "; redirects are not followed, so give the final URL" : "";
}

class Rest final : public Linked<Registry>, Backend {
 public:
  explicit Rest(Access access) : access_(std::move(access)) {}

  void set_patience(const Patience& keeps_waiting) override {
    const std::scoped_lock lock(mutex_);
    patience_ = keeps_waiting;
  }

 private:
  struct Remembered {
    std::optional<Stored> schema;
    Clock::time_point until;
  };

  Backend& backend() override { return *this; }

  std::optional<Stored> find_id(std::int32_t id) override {
    if (id < 0) return std::nullopt;
    std::optional<Stored> schema = fetch(fmt::format("/schemas/ids/{}", id), Purpose::fetch);
    if (schema) schema->id = id;
    return schema;
  }

  std::optional<Stored> find_guid(const std::string& guid) override {
    return fetch("/schemas/guids/" + guid, Purpose::fetch_guid);
  }

  std::optional<Stored> find_version(const std::string& subject, std::int32_t version) override {
    const std::string versions = "/subjects/" + escape(subject) + "/versions/";
    if (version == latest_version) return ask({.path = versions + "latest"}, Purpose::fetch);
    // A reference outlives the soft deletion of what it names.
    return fetch(fmt::format("{}{}?deleted=true", versions, version), Purpose::fetch);
  }

  void enroll(const std::string& subject, Stored& schema) override {
    const Request look_up{.path = "/subjects/" + escape(subject), .body = to_json(schema)};
    const std::string key = look_up.path + look_up.body;
    const std::optional<Remembered> known = recall(key);
    std::optional<Stored> found = known ? known->schema : ask(look_up, Purpose::look_up);
    if (!found) {
      found = ask({.path = look_up.path + "/versions", .body = look_up.body}, Purpose::add);
      // Most registries answer with the id alone, and a reference needs the version.
      if (found->version == 0) found->version = ask(look_up, Purpose::look_up).value_or(Stored{}).version;
      if (found->version == 0)
        found->version = find_version(subject, latest_version).value_or(Stored{}).version;
    }
    schema.id = found->id;
    schema.version = found->version;
    remember(key, Stored{.id = schema.id, .version = schema.version});
  }

  /// For what never changes once it is there.
  std::optional<Stored> fetch(const std::string& path, Purpose purpose) {
    if (std::optional<Remembered> known = recall(path)) return std::move(known->schema);
    std::optional<Stored> schema = ask({.path = path}, purpose);
    remember(path, schema);
    return schema;
  }

  std::optional<Remembered> recall(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = cache_.find(key);
    if (found == cache_.end() || found->second.until < Clock::now()) return std::nullopt;
    return found->second;
  }

  void remember(const std::string& key, const std::optional<Stored>& schema) {
    const std::scoped_lock lock(mutex_);
    if (cache_.size() >= limits::cached_schemas) {
      std::erase_if(cache_, [](const auto& entry) { return !entry.second.schema; });
      if (cache_.size() >= limits::cached_schemas / 2) cache_.clear();
    }
    cache_[key] = {.schema = schema,
                   .until = schema ? Clock::time_point::max() : Clock::now() + limits::unknown_id_memory};
  }

  /// Tries each URL in turn, for as long as it takes.
  std::optional<Stored> ask(const Request& request, Purpose purpose) {
    const Patience keeps_waiting = patience();
    for (auto pause = first_pause;; pause = std::min(2 * pause, longest_pause)) {
      std::string troubles;
      for (std::size_t i = 0, first = preferred_; i < access_.addresses.size(); ++i) {
        const std::size_t place = (first + i) % access_.addresses.size();
        const Address& address = access_.addresses[place];
        Answer answer = ask_once(address, request, purpose, keeps_waiting);
        if (answer.trouble.empty()) {
          preferred_ = place;
          note_recovery();
          return std::move(answer.schema);
        }
        troubles += fmt::format("{}{}{}: {}", i == 0 ? "" : "; ", address.url, request.path, answer.trouble);
      }
      note_trouble(troubles);
      for (auto waited = 0ms; waited < pause; waited += patience_interval) {
        if (!keeps_waiting()) throw RunError("gave up waiting for the schema registry at " + troubles);
        std::this_thread::sleep_for(patience_interval);
      }
    }
  }

  [[nodiscard]] Answer ask_once(const Address& address, const Request& request, Purpose purpose,
                                const Patience& keeps_waiting) const {
    const Clock::time_point earliest_end = Clock::now() + least_transfer_time;
    const auto goes_on = [&] { return keeps_waiting() || Clock::now() < earliest_end; };
    Answer answer = judge(exchange(access_, address, request, goes_on), request, purpose);
    if (purpose != Purpose::fetch_guid || answer.trouble.empty()) return answer;
    if (answer.status != 400 && answer.status != 404 && answer.status != 405) return answer;
    // An older registry has no such path. If it is a registry at all, it has no such schema either, and
    // junk that starts like a GUID frame must not hold up its partition.
    const Request probe{.path = fmt::format("/schemas/ids/{}", std::numeric_limits<std::int32_t>::max())};
    return {.trouble = judge(exchange(access_, address, probe, goes_on), probe, Purpose::fetch).trouble};
  }

  [[nodiscard]] Answer judge(const Response& response, const Request& request, Purpose purpose) const {
    const long status = response.status;
    if (response.is_too_large && status == 200) {
      throw UsageError("the registry's answer is larger than the limit of " +
                       describe_bytes(limits::registry_answer_bytes));
    }
    if (!response.failure.empty()) return {.trouble = safe(response.failure)};

    json::Parser parser;
    const std::optional<json::Value> body = parser.parse(response.body);
    if (status == 200) return read_success(body, purpose);
    if (status == 404 && purpose != Purpose::add && body && says_missing(read_number(*body, "error_code")))
      return {};

    const std::string_view message = body ? read_text(*body, "message").value_or("") : "";
    const std::string reason = fmt::format("HTTP {}{}{}", status, message.empty() ? "" : ", ", safe(message));
    if (!request.body.empty() && (status == 400 || status == 409 || status == 413 || status == 422)) {
      throw RunError(fmt::format("the schema registry refuses the schema for {}: {}", request.path, reason),
                     status == 409 ? "it is not compatible with the subject's earlier versions" : "");
    }
    return {.trouble = reason + std::string(advice_for(status)), .status = status};
  }

  static Answer read_success(const std::optional<json::Value>& body, Purpose purpose) {
    std::optional<Stored> schema;
    if (body && (purpose == Purpose::fetch || purpose == Purpose::fetch_guid)) {
      schema = read_stored(*body);
    } else if (body && read_number(*body, "id") != 0) {
      schema = Stored{.id = read_number(*body, "id"), .version = read_number(*body, "version")};
    }
    if (!schema) return {.trouble = "its answer is not a schema registry's" + std::string(advice_for(404))};
    return {.schema = std::move(schema)};
  }

  /// Text from elsewhere, made fit for a log.
  [[nodiscard]] std::string safe(std::string_view foreign) const {
    constexpr std::string_view mask = "***";
    std::string text(foreign.substr(0, limits::kib * 64));
    for (const std::string& secret : access_.secrets) {
      for (std::size_t at = text.find(secret); at != std::string::npos;
           at = text.find(secret, at + mask.size()))
        text.replace(at, secret.size(), mask);
    }
    return printable(text, shown_characters);
  }

  Patience patience() {
    const std::scoped_lock lock(mutex_);
    if (patience_) return patience_;
    return [end = Clock::now() + default_patience] { return Clock::now() < end; };
  }

  void note_trouble(const std::string& troubles) {
    const std::scoped_lock lock(mutex_);
    if (last_warning_ && Clock::now() - *last_warning_ < reminder_interval) return;
    log::warn(fmt::format("{} for the schema registry at {}", last_warning_ ? "still waiting" : "waiting",
                          troubles));
    last_warning_ = Clock::now();
  }

  void note_recovery() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(last_warning_, std::nullopt)) log::info("the schema registry answers again");
  }

  const Access access_;
  std::atomic<std::size_t> preferred_ = 0;  // the URL that answered last

  std::mutex mutex_;  // never held during a request
  Patience patience_;
  std::map<std::string, Remembered> cache_;
  std::optional<Clock::time_point> last_warning_;
};

}  // namespace

std::shared_ptr<Registry> make_rest_registry(Access access) {
  return std::make_shared<Rest>(std::move(access));
}

}  // namespace weir::formats::registry
