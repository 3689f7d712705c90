#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "redrive/letter.hpp"
#include "runtime/pipeline.hpp"

namespace weir::redrive {

inline constexpr int default_max_attempts = 3;

/// Which letters are meant. A list that is empty leaves out none.
struct Filter {
  std::vector<FaultStage> stages;
  /// Names and texts match in any letter case.
  std::vector<std::string> queries;
  /// Parts of the error, or of its reason_of().
  std::vector<std::string> reasons;
  /// By the record's timestamp: from `since`, and before `until`.
  std::optional<std::int64_t> since;
  std::optional<std::int64_t> until;

  [[nodiscard]] bool takes(const Letter& letter) const;
};

/// Epoch milliseconds, RFC 3339 text, or a time before `now` such as `90m`. Empty if it is none of these.
std::optional<std::int64_t> parse_moment(std::string_view text, std::int64_t now);

enum class Status : std::uint8_t {
  /// It can be sent.
  fresh,
  /// It was sent, and the group has yet to take it.
  pending,
  done,
  /// It was sent, and the group has lost the offsets that told whether it took it.
  unknown,
  refused,
  /// An earlier letter stands for the same rejection.
  duplicate,
};

inline constexpr std::array<std::string_view, 6> status_names = {"new",     "pending", "done",
                                                                 "unknown", "refused", "duplicate"};

inline std::string_view name_of(Status status) { return status_names[static_cast<std::size_t>(status)]; }

struct Standing {
  Status status = Status::fresh;
  /// Why it is refused, or unknown.
  std::string refusal;
};

/// Decides what may become of each letter. It keeps a hash of each, and none of its bytes.
class Triage {
 public:
  /// Why the group would never take the record in, or empty.
  using Obstacle = std::function<std::string(const Record&)>;

  /// Without a pipeline, what only the script can tell is left to the run. It must outlive this.
  /// Without an obstacle there is no group, and nothing is known of what was sent.
  /// With `sends_again`, a letter that would be unknown counts as one that was never sent.
  Triage(const runtime::Pipeline* pipeline, int max_attempts, Obstacle obstacle = {},
         bool sends_again = false);

  /// For each entry of the redrive topic in order, before any letter. It is pending, done or unknown.
  void note_sent(const runtime::Redelivery& entry, Status status);
  [[nodiscard]] Standing judge(const Letter& letter);

 private:
  /// Of the record's place, the step and the attempt, but not of what an edit may change.
  struct Identity {
    std::size_t high = 0;
    std::size_t low = 0;
    bool operator==(const Identity&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Identity& identity) const noexcept { return identity.low; }
  };

  [[nodiscard]] static Identity identity_of(const runtime::Redelivery& again);
  [[nodiscard]] std::string refusal_of(const Letter& letter) const;

  const runtime::Pipeline* pipeline_;
  int max_attempts_;
  Obstacle obstacle_;
  bool sends_again_;
  /// The places and attempts of the entries that may have given letters, which may be other steps'.
  std::unordered_set<Identity, Hash> taken_;
  /// What the next letter with each identity is.
  std::unordered_map<Identity, Status, Hash> known_;
};

}  // namespace weir::redrive
