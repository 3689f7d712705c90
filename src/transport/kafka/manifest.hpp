#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/record.hpp"

namespace weir::kafka {

/// What a query's state was made for, and where it is kept.
struct QueryRecord {
  /// Partition counts, by topic.
  using Topics = std::map<std::string, int>;

  /// Tells this state from that of an earlier query of the same name.
  std::string id;
  std::string signature;
  Topics changelogs;
  Topics repartitions;
  /// Those that are read from Kafka, partition by partition.
  Topics sources;
  /// How many tasks send to each repartition topic. A file is one, where its topic would be several.
  Topics senders;

  bool operator==(const QueryRecord&) const = default;

  /// The changelogs, and then the repartition topics.
  [[nodiscard]] std::vector<std::pair<std::string, int>> internal_topics() const;
};

enum class GroupState : std::uint8_t { open, closing, closed };

/// A record of the manifest's topic.
struct ManifestEntry {
  std::string key;
  std::optional<std::string> value;

  /// Says that the query's topics are about to be created.
  [[nodiscard]] static ManifestEntry claim(std::string_view query, const QueryRecord& record);
  [[nodiscard]] static ManifestEntry no_claim(std::string_view query);
  /// Says that they have been.
  [[nodiscard]] static ManifestEntry query(std::string_view query, const QueryRecord& record);
  [[nodiscard]] static ManifestEntry no_query(std::string_view query);
  [[nodiscard]] static ManifestEntry group(GroupState state);
};

/// What a group's manifest says, when its records are taken in order. It knows no client.
///
/// A new query is first claimed, and the first claim wins, so processes that start together agree. The claim
/// also names the topics for a reset, should the process die while it creates them.
class Manifest {
 public:
  /// Why a record cannot be taken.
  enum class Flaw : std::uint8_t { foreign, newer };

  void take(std::string_view key, Bytes value);

  /// The query's record, or else its claim, or null.
  [[nodiscard]] const QueryRecord* find(std::string_view query) const;
  /// Whether the query has more than a claim, so that its topics must exist.
  [[nodiscard]] bool is_established(std::string_view query) const { return queries_.contains(query); }
  /// Those that find() knows, in order.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Those that it knew, for as long as the topic keeps their deletions.
  [[nodiscard]] const std::set<std::string>& deleted() const { return deleted_; }
  [[nodiscard]] GroupState state() const { return state_; }
  /// By key.
  [[nodiscard]] const std::map<std::string, Flaw>& flaws() const { return flaws_; }

 private:
  void erase(std::string_view key);

  std::map<std::string, QueryRecord, std::less<>> queries_;
  std::map<std::string, QueryRecord, std::less<>> claims_;
  std::set<std::string> deleted_;
  GroupState state_ = GroupState::open;
  std::map<std::string, Flaw> flaws_;
};

std::string manifest_topic(std::string_view group);

}  // namespace weir::kafka
