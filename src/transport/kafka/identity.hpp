#pragma once

#include <filesystem>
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
  /// Throws UsageError for a bad --instance-id, and RunError for a --state-dir that cannot be used.
  explicit Identity(const Options& options);

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void take_slot(const std::filesystem::path& folder);

  std::string name_;
  OpenFile slot_;
};

/// Sixteen random hexadecimal digits.
std::string random_name();

/// A group's name as one component of a path.
std::string folder_name(std::string_view group);

}  // namespace weir::kafka
