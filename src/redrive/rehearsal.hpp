#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "redrive/letter.hpp"
#include "runtime/local_state.hpp"
#include "runtime/local_tasks.hpp"

namespace weir::redrive {

/// Looks schemas up in `real`, and registers none there.
std::shared_ptr<formats::registry::Registry> read_only(std::shared_ptr<formats::registry::Registry> real);

struct Forecast {
  enum class Kind : std::uint8_t {
    passes,
    /// It is accepted, and gives no result.
    filtered,
    /// What becomes of it depends on the group's state or tables, or on a topic's limits.
    unsure,
    fails,
  };
  Kind kind = Kind::passes;
  std::string why;
};

std::string_view name_of(Forecast::Kind kind);

/// A dry run: takes letters through a script as a redrive would, with no state to begin with, and throws the
/// output away. The script should have been compiled with a read_only() registry.
class Rehearsal {
 public:
  /// The pipeline must outlive this, and so must the forms of the letters' rows.
  explicit Rehearsal(const runtime::Pipeline& pipeline);

  /// For a letter that is not refused.
  [[nodiscard]] Forecast play(const Letter& letter);

 private:
  /// What has been seen of the letter in hand.
  struct Findings {
    std::optional<std::string> failure;
    /// A failure that the group's tables might have prevented.
    std::optional<std::string> doubtful_failure;
    runtime::TopicId topic = 0;
    bool has_joined = false;
    /// A query with state that it reached.
    std::optional<std::string> stateful;
    bool has_result = false;
  };

  /// Adds to the findings, and clears the output.
  void study(runtime::Output& output);

  const runtime::Topology& topology_;
  // By StepId.
  std::vector<bool> has_state_;
  std::vector<bool> joins_;
  runtime::LocalState state_;
  runtime::Wiring wiring_;
  runtime::LocalTasks tasks_;
  runtime::Output output_;
  Findings findings_;
};

}  // namespace weir::redrive
