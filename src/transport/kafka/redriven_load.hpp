#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "transport/commit/redrive_mark.hpp"
#include "transport/kafka/load.hpp"

namespace weir::kafka {

class RedriveTopic;

/// The key of the bookmark that says how much of a row's file is loaded.
std::string file_bookmark(std::string_view topic, std::string_view file);

/// The key of the bookmark that says how far the load of a row's file has come in the redrive topic.
/// Its `rows` is the next offset, and its `fingerprint` tells the topic from an earlier one.
std::string redrive_bookmark(std::string_view topic, std::string_view file);

inline commit::RedriveMark redrive_mark_in(const Bookmarks& bookmarks, std::string_view key) {
  const auto found = bookmarks.find(key);
  if (found == bookmarks.end()) return {};
  return {.log = found->second.fingerprint, .next = static_cast<std::int64_t>(found->second.rows)};
}

/// The load of a file, with those of its rows in front that were redriven before it began. No lane reads a
/// topic that a file stands in for. The redrive topic must outlive the result.
std::unique_ptr<Load> with_redriven_rows(std::unique_ptr<Load> load, const std::string& topic,
                                         const std::string& file, const RedriveTopic& entries,
                                         std::string writer);

}  // namespace weir::kafka
