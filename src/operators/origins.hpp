#pragma once

#include <deque>
#include <string>

#include "base/record.hpp"
#include "state/shard.hpp"
#include "types/packed.hpp"

namespace weir::operators {

/// Packs where a stored row came from, and its headers, for its sinks and its dead letter. Topics and files
/// are few and their names long, so a row has only their number.
class Origins {
 public:
  /// The shard must outlive this.
  explicit Origins(state::Shard& shard);

  void pack(Buffer& out, const Record& origin);
  /// It points into the reader's bytes, the arena and this.
  [[nodiscard]] const Record& unpack(packed::Reader& reader, std::int64_t timestamp, Arena& arena) const;
  void write_down();

 private:
  struct Source {
    std::string topic;
    std::string file;
  };
  std::size_t number_of(const Record& origin);

  state::Shard& shard_;
  std::deque<Source> sources_;
  std::size_t written_ = 0;
  std::size_t last_ = 0;
};

}  // namespace weir::operators
