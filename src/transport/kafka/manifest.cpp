#include "transport/kafka/manifest.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/topic_name.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"

namespace weir::kafka {
namespace {

constexpr std::int64_t version = 1;
constexpr std::string_view query_mark = "query/";
constexpr std::string_view claim_mark = "claim/";
constexpr std::string_view group_key = "group";

void append_topics(std::string& out, std::string_view member, const QueryRecord::Topics& topics) {
  out += fmt::format(R"(,"{}":{{)", member);
  for (const auto& [name, partitions] : topics) {
    if (!out.ends_with('{')) out += ',';
    json::append_string(out, name);
    out += fmt::format(":{}", partitions);
  }
  out += '}';
}

std::string encode(const QueryRecord& record) {
  std::string out = fmt::format(R"({{"version":{},"id":)", version);
  json::append_string(out, record.id);
  out += R"(,"signature":)";
  json::append_string(out, record.signature);
  append_topics(out, "changelogs", record.changelogs);
  append_topics(out, "repartitions", record.repartitions);
  append_topics(out, "sources", record.sources);
  append_topics(out, "senders", record.senders);
  return out + '}';
}

std::int64_t number_or_zero(std::optional<json::Value> value) {
  return value && value->is(json::Kind::number) ? value->to_int64().value_or(0) : 0;
}

bool read_text(json::Value object, std::string_view member, std::string& text) {
  const std::optional<json::Value> value = object.find(member);
  if (!value || !value->is(json::Kind::string)) return false;
  text = value->text();
  return true;
}

bool read_topics(json::Value object, std::string_view member, QueryRecord::Topics& topics) {
  const std::optional<json::Value> value = object.find(member);
  if (!value || !value->is(json::Kind::object)) return false;
  for (const json::Member topic : value->members()) {
    const std::int64_t count = number_or_zero(topic.value);
    if (!is_valid_topic_name(topic.name) || count < 1 || count > std::numeric_limits<int>::max())
      return false;
    topics[std::string(topic.name)] = static_cast<int>(count);
  }
  return true;
}

std::optional<QueryRecord> decode_query(json::Value object) {
  QueryRecord record;
  const bool is_whole =
      read_text(object, "id", record.id) && read_text(object, "signature", record.signature) &&
      read_topics(object, "changelogs", record.changelogs) &&
      read_topics(object, "repartitions", record.repartitions) &&
      read_topics(object, "sources", record.sources) && read_topics(object, "senders", record.senders);
  if (!is_whole) return std::nullopt;
  return record;
}

std::optional<GroupState> decode_state(json::Value object) {
  std::string state;
  if (!read_text(object, "state", state) || (state != "closing" && state != "closed")) return std::nullopt;
  return state == "closed" ? GroupState::closed : GroupState::closing;
}

}  // namespace

std::vector<std::pair<std::string, int>> QueryRecord::internal_topics() const {
  std::vector<std::pair<std::string, int>> topics(changelogs.begin(), changelogs.end());
  topics.insert(topics.end(), repartitions.begin(), repartitions.end());
  return topics;
}

ManifestEntry ManifestEntry::claim(std::string_view query, const QueryRecord& record) {
  return {.key = no_claim(query).key, .value = encode(record)};
}

ManifestEntry ManifestEntry::no_claim(std::string_view query) {
  return {.key = fmt::format("{}{}", claim_mark, query)};
}

ManifestEntry ManifestEntry::query(std::string_view query, const QueryRecord& record) {
  return {.key = no_query(query).key, .value = encode(record)};
}

ManifestEntry ManifestEntry::no_query(std::string_view query) {
  return {.key = fmt::format("{}{}", query_mark, query)};
}

ManifestEntry ManifestEntry::group(GroupState state) {
  ManifestEntry entry{.key = std::string(group_key)};
  if (state == GroupState::open) return entry;
  entry.value = fmt::format(R"({{"version":{},"state":"{}"}})", version,
                            state == GroupState::closed ? "closed" : "closing");
  return entry;
}

void Manifest::take(std::string_view key, Bytes value) {
  flaws_.erase(std::string(key));
  if (!value) {
    erase(key);
    return;
  }
  json::Parser parser;
  const std::optional<json::Value> object = parser.parse(*value);
  const std::int64_t written_in =
      object && object->is(json::Kind::object) ? number_or_zero(object->find("version")) : 0;
  if (!object || written_in != version) {
    flaws_[std::string(key)] = written_in > version ? Flaw::newer : Flaw::foreign;
    return;
  }
  const std::optional<GroupState> state = decode_state(*object);
  const std::optional<QueryRecord> record = decode_query(*object);
  if (key == group_key && state) {
    state_ = *state;
  } else if (key.starts_with(query_mark) && record) {
    queries_[std::string(key.substr(query_mark.size()))] = *record;
  } else if (key.starts_with(claim_mark) && record) {
    claims_.emplace(key.substr(claim_mark.size()), *record);
  } else {
    flaws_[std::string(key)] = Flaw::foreign;
  }
}

void Manifest::erase(std::string_view key) {
  if (key == group_key) {
    state_ = GroupState::open;
  } else if (key.starts_with(query_mark)) {
    const std::string name(key.substr(query_mark.size()));
    queries_.erase(name);
    deleted_.insert(name);
  } else if (key.starts_with(claim_mark)) {
    claims_.erase(std::string(key.substr(claim_mark.size())));
  }
}

const QueryRecord* Manifest::find(std::string_view query) const {
  if (const auto found = queries_.find(query); found != queries_.end()) return &found->second;
  const auto claimed = claims_.find(query);
  return claimed == claims_.end() ? nullptr : &claimed->second;
}

std::vector<std::string> Manifest::names() const {
  std::set<std::string> names;
  for (const auto& [name, record] : queries_) names.insert(name);
  for (const auto& [name, record] : claims_) names.insert(name);
  return {names.begin(), names.end()};
}

std::string manifest_topic(std::string_view group) { return fmt::format("{}-weir-queries", group); }

}  // namespace weir::kafka
