#include "transport/kafka/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/log_control.hpp"
#include "base/secrets.hpp"
#include "base/system_files.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "transport/kafka/credentials.hpp"
#include "transport/kafka/rdkafka.hpp"
#include "transport/kafka/timing.hpp"

namespace weir::kafka {
namespace {

/// A setting that is weir's to make. Users may repeat its value, if it has a constant one.
struct Reserved {
  std::string_view key;
  std::string_view value;
  std::string_view reason;
};

constexpr std::string_view commits_itself = "weir commits offsets itself, once their output is safe";
constexpr std::string_view balances = "weir relies on cooperative rebalancing in the classic protocol";

constexpr auto reserved = std::to_array<Reserved>({
    {"enable.auto.commit", "false", commits_itself},
    {"auto.commit.enable", "false", commits_itself},
    {"enable.auto.offset.store", "false", commits_itself},
    {"isolation.level", "read_committed", "records of aborted transactions would be processed"},
    {"enable.partition.eof", "true", "weir needs it to commit past transaction markers"},
    {"group.protocol", "classic", balances},
    {"partition.assignment.strategy", "cooperative-sticky", balances},
    {"partitioner", "murmur2_random", "keys must go to the partitions that Java clients choose"},
    {"enable.idempotence", "true", "retries could repeat or reorder records"},
    {"request.required.acks", "all", "records could be lost after their offsets were committed"},
    {"delivery.report.only.error", "true", "weir handles delivery reports itself"},
    {"allow.auto.create.topics", "false", "weir creates missing topics itself, with fitting settings"},
    {"group.remote.assignor", "", balances},
    {"group.id", "", "it is set by --group"},
    {"group.instance.id", "", "each worker needs its own, which weir derives from --instance-id"},
    {"transactional.id", "", "each worker needs its own, which weir derives from --group and --instance-id"},
    {"test.mock.num.brokers", "", "records would go to a mock cluster and be lost"},
});

/// librdkafka's other names for settings that weir also makes or reads.
constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"acks", "request.required.acks"},
    {"metadata.broker.list", "bootstrap.servers"},
    {"queue.buffering.max.ms", "linger.ms"},
    {"compression.type", "compression.codec"},
    {"fetch.message.max.bytes", "max.partition.fetch.bytes"},
    {"sasl.mechanism", "sasl.mechanisms"},
});

std::string canonical(std::string_view key) {
  // librdkafka takes any topic setting with this prefix too.
  constexpr std::string_view prefix = "topic.";
  if (key.starts_with(prefix) && !key.starts_with("topic.metadata.") && key != "topic.blacklist") {
    key.remove_prefix(prefix.size());
  }
  for (const auto& [alias, name] : aliases) {
    if (key == alias) return std::string(name);
  }
  return std::string(key);
}

/// Anything else before an equals sign may be a stray piece of a secret, and is not shown.
bool looks_like_a_key(std::string_view key) {
  return !key.empty() && std::ranges::all_of(key, [](char c) {
    return (c >= 'a' && c <= 'z') || is_digit(c) || c == '.' || c == '_' || c == '-';
  });
}

std::vector<std::string> known_keys() {
  std::vector<std::string> keys = {"sasl.username", "sasl.password", "ssl.ca.location"};  // have no default
  const auto take = [&](const char** dump, std::size_t count) {
    for (std::size_t i = 0; i < count; i += 2) keys.emplace_back(dump[i]);
    rd_kafka_conf_dump_free(dump, count);
  };
  std::size_t count = 0;
  const char** dump = rd_kafka_conf_dump(Owned<rd_kafka_conf_t>(rd_kafka_conf_new()).get(), &count);
  take(dump, count);
  dump = rd_kafka_topic_conf_dump(Owned<rd_kafka_topic_conf_t>(rd_kafka_topic_conf_new()).get(), &count);
  take(dump, count);
  return keys;
}

void check_not_reserved(const std::string& key, std::string_view value, std::string_view origin) {
  const auto* entry = std::ranges::find(reserved, key, &Reserved::key);
  if (entry == reserved.end()) return;
  if (!entry->value.empty() && equals_ignoring_case(value, entry->value)) return;
  if (entry->value == "all" && value == "-1") return;
  throw UsageError(fmt::format("{}: {} cannot be changed: {}", origin, key, entry->reason),
                   "remove the setting");
}

void check_with_librdkafka(const std::string& key, const std::string& value, std::string_view origin,
                           bool may_show) {
  ErrorText why{};
  const Owned<rd_kafka_conf_t> conf(rd_kafka_conf_new());
  switch (rd_kafka_conf_set(conf.get(), key.c_str(), value.c_str(), why.data(), why.size())) {
    case RD_KAFKA_CONF_OK: return;
    case RD_KAFKA_CONF_UNKNOWN:
      throw UsageError(fmt::format("{}: librdkafka has no setting {}", origin, quote(key)),
                       suggest(key, known_keys()));
    default:
      throw UsageError(may_show ? fmt::format("{}: {}", origin, printable(why.data()))
                                : fmt::format("{}: the value of {} is not valid", origin, key));
  }
}

/// Brokers send the first batch whole, however large. Refusing it would block its partition.
constexpr std::string_view any_batch_bytes = "2147483647";

/// A queue gets this part of its worker's share of the memory budget, on top of it.
constexpr std::size_t queues_in_budget = 16;
/// About what librdkafka spends on a short record that waits in a queue.
constexpr std::size_t queued_record_bytes = 512;

/// How many of `unit` fit in a queue, but within bounds. `most` if the queue has no limit.
std::string fitting(std::optional<std::size_t> queue_bytes, std::size_t unit, std::size_t least,
                    std::size_t most) {
  return std::to_string(queue_bytes ? std::clamp(*queue_bytes / unit, least, most) : most);
}

void raise_to(Properties& properties, const std::string& key, std::size_t least) {
  const std::int64_t asked = find_number(properties, key).value_or(0);
  properties[key] = std::to_string(std::max(asked, static_cast<std::int64_t>(least)));
}

/// OpenSSL and libcurl would look for authorities where they were built.
void trust_the_system(Properties& properties) {
  const auto protocol = properties.find("security.protocol");
  const bool brokers_use_tls = protocol != properties.end() && to_lower(protocol->second).ends_with("ssl");
  const SystemAuthorities system = system_authorities();
  const std::string& place = system.file.empty() ? system.folder : system.file;
  // The setting takes one place. Without it, OpenSSL reads both variables itself.
  if (brokers_use_tls && !system.from_environment && !properties.contains("ssl.ca.pem")) {
    properties.try_emplace("ssl.ca.location", place);
  }
  if (properties.contains("sasl.oauthbearer.token.endpoint.url") && !properties.contains("https.ca.pem")) {
    properties.try_emplace("https.ca.location", place);
  }
}

}  // namespace

std::optional<std::int64_t> find_number(const Properties& properties, std::string_view key) {
  const auto found = properties.find(key);
  if (found == properties.end()) return std::nullopt;
  const std::string& text = found->second;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

Settings::Settings(const Options& options, std::optional<std::size_t> worker_bytes)
    : brokers_(options.brokers), group_(options.group), guarantee_(options.guarantee) {
  if (worker_bytes) queue_bytes_ = *worker_bytes / queues_in_budget;
  if (trim(brokers_).empty()) throw UsageError("--brokers is empty", "give it HOST:PORT");

  if (options.config_file) {
    const std::string text =
        options.config_text ? *options.config_text
                            : read_text_file(*options.config_file, "configuration file", config_file_bytes);
    int number = 0;
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find('\n', start), text.size());
      const std::string_view line = trim(std::string_view(text).substr(start, end - start));
      start = end + 1;
      ++number;
      if (line.empty() || line.starts_with('#')) continue;
      add(line, fmt::format("{}, line {}", printable(options.config_file->string()), number));
    }
  }
  for (const std::string& setting : options.settings) add(setting, "-X");
  check_login(user_);
  secrets_ = secrets_in(user_);
  for (const std::string& secret : secrets_) log::hide(secret);
}

void Settings::add(std::string_view line, std::string_view origin) {
  const std::size_t equals = line.find('=');
  const std::string key = canonical(trim(line.substr(0, equals)));
  if (equals == std::string_view::npos || !looks_like_a_key(key)) {
    throw UsageError(fmt::format("{}: expected key=value, with the key in lower case", origin));
  }
  const std::string_view written = trim(line.substr(equals + 1));
  const std::string value = resolve_references(written, fmt::format("{}: {}", origin, key));
  check_not_reserved(key, value, origin);
  check_with_librdkafka(key, value, origin, /*may_show=*/!is_secret(key) && value == written);
  user_[key] = value;
}

Properties Settings::over(Properties defaults) const {
  Properties properties = std::move(defaults);
  properties["client.id"] = "weir";
  properties["reconnect.backoff.max.ms"] =
      std::to_string(std::max<std::int64_t>(2000, find_number(user_, "reconnect.backoff.ms").value_or(0)));
  for (const auto& [key, value] : user_) properties[key] = value;
  for (const Reserved& entry : reserved) {
    if (!entry.value.empty()) properties[std::string(entry.key)] = entry.value;
  }
  properties["bootstrap.servers"] = brokers_;
  trust_the_system(properties);
  // Broken connections and skipped offsets are only told through the log.
  properties["log_level"] = user_.contains("debug") ? "7" : "6";
  properties["log.queue"] = "false";
  properties["log.thread.name"] = "false";
  // It limits what is sent, but librdkafka wants a consumer's fetches to be as large.
  properties.erase("message.max.bytes");
  return properties;
}

Properties Settings::fetch_defaults() const {
  return {
      // Longer queues took twice the memory and were no faster. A fetch is unpacked whole, and short records
      // then take about 16 times their compressed size.
      {"fetch.queue.backoff.ms", "2"},
      {"fetch.max.bytes", std::to_string(std::max<std::int64_t>(
                              limits::mib, find_number(user_, "max.partition.fetch.bytes").value_or(0)))},
      {"max.partition.fetch.bytes", std::to_string(128 * limits::kib)},
      {"fetch.wait.max.ms", "50"},
      {"queued.max.messages.kbytes", fitting(queue_bytes_, 2 * limits::kib, 1'024, 32'768)},
      {"queued.min.messages", fitting(queue_bytes_, 2 * queued_record_bytes, 2'000, 5'000)},
  };
}

std::string Settings::transactional_id(std::string_view member) const {
  return fmt::format("{}-{}", group_, member);
}

Millis Settings::session() const {
  return Millis{find_number(user_, "session.timeout.ms").value_or(timing::session.count())};
}

Properties Settings::for_cluster() const {
  Properties properties = over({});
  if (!group_.empty()) properties["group.id"] = group_;
  return properties;
}

Properties Settings::for_reader() const {
  Properties properties = over(fetch_defaults());
  properties["auto.offset.reset"] = "error";
  properties["receive.message.max.bytes"] = any_batch_bytes;
  return properties;
}

Properties Settings::for_consumer(std::string_view member) const {
  Properties defaults = fetch_defaults();
  defaults.insert({
      {"session.timeout.ms", std::to_string(session().count())},
      {"heartbeat.interval.ms",
       std::to_string(std::clamp<std::int64_t>(session().count() / 3, 1, timing::heartbeat.count()))},
      // Starting offsets are explicit, so this only decides what happens when one is out of range.
      {"auto.offset.reset", "error"},
  });
  Properties properties = over(std::move(defaults));
  properties["group.id"] = group_;
  properties["group.instance.id"] = member;
  properties["receive.message.max.bytes"] = any_batch_bytes;
  return properties;
}

Properties Settings::for_producer(std::string_view member, BatchLimits batches) const {
  Properties properties = over({
      // Nobody sees a transaction's records before its commit, so they may as well wait for more.
      {"linger.ms", guarantee_ == Guarantee::exactly_once ? "20" : "1"},
      {"compression.codec", "lz4"},
      {"batch.size", "1000000"},
      // Larger batches took more memory and saved no time.
      {"batch.num.messages", "2500"},
      {"queue.buffering.max.messages", fitting(queue_bytes_, queued_record_bytes, 10'000, 50'000)},
      {"queue.buffering.max.kbytes", fitting(queue_bytes_, limits::kib, 1'024, 65'536)},
  });
  if (guarantee_ == Guarantee::exactly_once) {
    properties["transactional.id"] = transactional_id(member);
    properties.try_emplace("transaction.timeout.ms", std::to_string(timing::transaction.count()));
  }
  // Any record that the tasks let through must fit the producer, and any batch its topic.
  const std::size_t largest = batches.largest + limits::kib;
  raise_to(properties, "message.max.bytes", largest);
  raise_to(properties, "queue.buffering.max.kbytes", largest / limits::kib + 1);
  const auto smallest = static_cast<std::int64_t>(batches.smallest);
  properties["batch.size"] =
      std::to_string(std::min(find_number(properties, "batch.size").value_or(smallest), smallest));
  return properties;
}

Properties Settings::for_writer() const {
  Properties properties = over({{"linger.ms", "0"}});
  // Order is kept this way too, without the half second that it takes to get a producer id.
  properties["enable.idempotence"] = "false";
  properties.erase("enable.gapless.guarantee");
  properties.erase("max.in.flight");
  properties["max.in.flight.requests.per.connection"] = "1";
  return properties;
}

StartPolicy Settings::start_policy(const std::optional<std::string>& from_script) const {
  const auto found = user_.find("auto.offset.reset");
  const std::string value = to_lower(found != user_.end() ? found->second : from_script.value_or(""));
  if (value == "error") return StartPolicy::refuse;
  return value == "latest" || value == "largest" || value == "end" ? StartPolicy::latest
                                                                   : StartPolicy::earliest;
}

std::string Settings::redact(std::string_view text) const {
  std::string result(text);
  for (const std::string& secret : secrets_) log::mask(result, secret);
  mask_tokens(result);
  return result;
}

}  // namespace weir::kafka
