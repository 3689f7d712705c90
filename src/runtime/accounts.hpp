#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "operators/operator.hpp"
#include "runtime/dead_letter.hpp"
#include "runtime/journal.hpp"
#include "runtime/sinks.hpp"
#include "state/undo.hpp"

namespace weir::runtime {

struct Redelivery;

/// A step that can fail a record.
struct Checkpoint {
  StepId step;
  DeadLetterWriter dead_letters;
};

/// Accounts for what becomes of a task's records: each is counted at every step that it reaches, and
/// one that fails there is a dead letter, or stops the run.
class Accounts {
 public:
  /// The outlet must outlive this.
  explicit Accounts(Outlet& outlet) : outlet_(outlet), journal_(outlet.wiring.fail_on_error) {}

  [[nodiscard]] Checkpoint checkpoint(StepId step, const plan::DeadLetters& dead_letters) const;
  /// Where the task's shards note their changes.
  [[nodiscard]] state::Undo& undo() { return undo_; }

  /// Before each record, and before work that no record has set off.
  void begin(Output& out) {
    if (out.tally.steps.empty()) out.tally.steps.resize(outlet_.topology.steps.size());
    outlet_.output = &out;
    journal_.begin_record(out);
    undo_.clear();
  }

  [[nodiscard]] StepCounts& counts(StepId step) const { return outlet_.output->tally.steps[step]; }
  void count(std::uint64_t& counter, std::uint64_t amount = 1) { journal_.count(counter, amount); }

  /// Takes a row through each of a query's chains, in a context that has begun the record. After a fault,
  /// none of its results or changes to state are left, unless the fault was only reported.
  [[nodiscard]] Verdict run(StepId step, std::span<operators::Operator* const> chains, const Row& row,
                            operators::Context& context);

  /// For a record that was counted in at the checkpoint. Returns whether the run may go on.
  /// `row` is as in Rejection.
  [[nodiscard]] bool fail(const Checkpoint& checkpoint, const Record& record, const Fault& fault,
                          std::string_view row = {});
  /// For a redriven record that no step may have. It is counted at the checkpoint, but its letter names the
  /// step that it was meant for.
  [[nodiscard]] bool turn_away(const Checkpoint& checkpoint, const Redelivery& again, const Fault& fault);
  /// How often the record in hand has been redriven. It holds until it is set again.
  void set_attempts(int attempts) { attempts_ = attempts; }
  /// Takes back all that the record did, and says why the run ends.
  void stop(StepId step, const Record& record, const Fault& fault);
  [[nodiscard]] bool has_stopped() const { return has_stopped_; }

 private:
  [[nodiscard]] bool fail(const Checkpoint& checkpoint, const Rejection& rejection);
  void note(Incidents& incidents, std::uint64_t amount, const Record& record, std::string_view message);

  Outlet& outlet_;
  Journal journal_;
  state::Undo undo_;
  bool has_stopped_ = false;
  int attempts_ = 0;
  /// The fault that run() has just given was only reported.
  bool is_report_ = false;
  std::map<StepId, std::string> roles_;  // of the steps that have failed a record
};

}  // namespace weir::runtime
