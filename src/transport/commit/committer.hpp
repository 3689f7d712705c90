#pragma once

#include <cstdint>
#include <span>

#include "runtime/output.hpp"
#include "transport/commit/offsets.hpp"

namespace weir::commit {

enum class Outcome : std::uint8_t {
  committed,
  failed,
  /// The request left and no answer came. Only the group's offsets can tell.
  unknown,
};

/// Publishes output together with the offsets of the input that caused it. Every call ends in bounded
/// time, and throws RunError at a refusal that waiting will not cure.
class Committer {
 public:
  virtual ~Committer() = default;

  /// Must succeed at first, and again after any failure, before anything is sent. Once it has,
  /// no earlier commit is still undecided.
  [[nodiscard]] virtual bool prepare() = 0;
  /// Copies the records. If it fails, everything since the last commit has been given up.
  [[nodiscard]] virtual bool send(std::span<const runtime::OutputRecord> records) = 0;
  [[nodiscard]] virtual Outcome commit(const Offsets& offsets) = 0;
  /// Once a commit has succeeded: the offset after the last record that it wrote to this partition of a
  /// changelog. A lower one, such as 0, only makes the next restore longer.
  [[nodiscard]] virtual std::int64_t end_of(runtime::TopicId changelog, std::int32_t partition) const = 0;
  /// Gives up everything since the last commit.
  virtual void abort() = 0;
};

}  // namespace weir::commit
