#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/open_file.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::kafka {

/// The name of this process among those of its group. A successor that has the same name aborts its
/// open transactions and takes its partitions at once.
///
/// A name that weir makes up lives in a numbered slot of the state folder, which stays locked for the
/// life of this object. A process takes the first free slot.
class Identity {
 public:
  /// Throws UsageError for a bad --instance-id, and RunError for a --state-dir that cannot be used, or if
  /// the process `has_state` and another has its place for that.
  explicit Identity(const Options& options, bool has_state = false);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Where this process alone keeps the group's state. Empty if it has none, or nowhere lasting for it.
  [[nodiscard]] const std::optional<std::filesystem::path>& store() const { return store_; }

 private:
  /// Gives its number.
  int take_slot(const std::filesystem::path& folder);
  void take_store(const std::filesystem::path& place, std::string_view group);

  std::string name_;
  OpenFile slot_;
  std::optional<std::filesystem::path> store_;
  OpenFile store_lock_;
};

/// Visits each Identity::store() of the group in the state folder that no process has, and holds it
/// meanwhile.
void visit_free_stores(const Options& options,
                       const std::function<void(const std::filesystem::path&)>& visit);

/// Sixteen random hexadecimal digits.
std::string random_name();

/// A group's name as one component of a path.
std::string folder_name(std::string_view group);

}  // namespace weir::kafka
