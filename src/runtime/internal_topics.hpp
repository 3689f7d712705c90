#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/blueprint.hpp"

namespace weir::runtime {

/// Adds the changelogs and repartition topics of each query to a topology that is being built, right after
/// the last topic that the query reads. They are named after the group, the query and the node, never by
/// position.
class InternalTopics {
 public:
  /// All must outlive this.
  InternalTopics(const plan::Plan& plan, Topology& topology, Numbering& numbering)
      : plan_(plan), topology_(topology), numbering_(numbering) {}

  /// Call it for each intake, in order, once its topic has been added.
  void note_input(const plan::Intake& intake, TopicId topic);
  /// Throws UsageError if two topics of the finished topology have one name.
  void require_own_names() const;

 private:
  void add_query(std::size_t position, const std::vector<Entry>& entries);
  TopicId add_topic(const std::string& query, const std::string& suffix, Topic::Role role);
  void add_upstream(std::size_t position, const plan::Path& path, TopicId topic);

  const plan::Plan& plan_;
  Topology& topology_;
  Numbering& numbering_;
  std::map<std::size_t, std::vector<Entry>> entries_;  // by query, so far
  std::map<std::string, int> names_;
};

}  // namespace weir::runtime
