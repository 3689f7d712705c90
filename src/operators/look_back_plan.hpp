#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "functions/aggregate.hpp"

namespace weir::operators {

/// The calls that look back over the rows of one key. LAG and ROW_NUMBER are aggregates here, too.
struct LookBackPlan {
  /// Each frame's state is known by one byte.
  static constexpr std::size_t max_frames = 100;

  struct Call {
    std::shared_ptr<const functions::Aggregate> code;
    /// Its arguments lie side by side among the columns that the operator takes.
    std::size_t first_argument = 0;
    std::size_t argument_count = 0;
    /// A BOOLEAN column. Only rows where it is true count.
    std::optional<std::size_t> filter;
    bool excludes_current_row = false;
    /// With no value to aggregate it is NULL, whatever the function would say.
    bool is_null_if_empty = false;
    std::string label;
  };

  /// Which earlier rows a row sees.
  struct Frame {
    enum class Kind : std::uint8_t {
      unbounded,
      rows,      ///< The last `length` of them.
      range,     ///< Those at most `length` milliseconds back.
      session,   ///< Those since the last gap of more than `length` milliseconds.
      tumbling,  ///< Those in its own window of `length` milliseconds.
    };
    Kind kind = Kind::unbounded;
    std::int64_t length = 0;
    std::vector<Call> calls;

    /// Whether time deletes what it keeps of a key.
    [[nodiscard]] bool expires() const { return kind != Kind::unbounded && kind != Kind::rows; }
  };

  /// The results of their calls, in order, end the rows that the operator gives.
  std::vector<Frame> frames;
  /// The columns that it passes on. Arguments come after them.
  std::size_t kept_columns = 0;
};

}  // namespace weir::operators
