#pragma once

#include <map>
#include <string>

#include "runtime/topology.hpp"
#include "transport/kafka/layout.hpp"
#include "transport/kafka/manifest_log.hpp"

namespace weir::kafka {

/// Holds a script against what its group has stored, and keeps the group's manifest up to date.
/// Start-up makes the first three calls in this order. They throw UsageError or RunError at a misfit.
class GroupRecord {
 public:
  /// Both must outlive this.
  GroupRecord(Connection& connection, const runtime::Topology& topology)
      : connection_(connection), options_(connection.options), topology_(topology), log_(connection) {}

  /// Before anything is created. `existing` are the external topics that the run will use and that exist.
  void admit(const PartitionCounts& existing);
  /// Once the layout says which internal topics are in use, and before they are created.
  void claim(const Layout& layout);
  /// Once they exist.
  void confirm();
  /// Once a run with --close has reached its end.
  void finish() const;

  [[nodiscard]] const std::string& topic() const { return log_.topic(); }
  /// Whether the group has a manifest, or is about to.
  [[nodiscard]] bool is_kept() const { return is_kept_; }
  [[nodiscard]] bool is_finished() const { return manifest_.state() == GroupState::closed; }
  /// Stands in for the UUID of a changelog, on brokers that have none.
  [[nodiscard]] std::string id_of(const std::string& changelog) const;

 private:
  void check_name() const;
  void check_state() const;
  [[nodiscard]] QueryRecord record_of(const runtime::StatefulQuery& query, const Layout& layout) const;
  void check_unused(const std::string& query, const QueryRecord& record);
  void check_topics(const std::string& query, const QueryRecord& record) const;
  void check_offsets() const;
  [[nodiscard]] bool has_stored(const QueryRecord& record) const;
  void warn_of_missed_rows(const runtime::StatefulQuery& query) const;
  void warn_of_older_members(const runtime::StatefulQuery& query) const;
  void warn_of_leftovers() const;

  Connection& connection_;
  const Options& options_;
  const runtime::Topology& topology_;
  ManifestLog log_;
  Manifest manifest_;
  bool is_kept_ = false;
  /// As they were before this process could have added to them.
  Offsets offsets_;
  /// By query: what the script needs.
  std::map<std::string, QueryRecord> wanted_;
};

/// The refusal to go on in a group that is finished. `what` is such as "topic t has new records".
[[nodiscard]] UsageError group_is_finished(const Options& options, std::string_view what = {});

}  // namespace weir::kafka
