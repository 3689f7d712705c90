#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "operators/operator.hpp"
#include "runtime/dead_letter.hpp"
#include "runtime/journal.hpp"
#include "runtime/sinks.hpp"

namespace weir::runtime {

/// A step that can fail a record.
struct Checkpoint {
  StepId step;
  DeadLetterWriter dead_letters;
};

/// Accounts for what becomes of a task's records: each is counted at every step that it reaches, and
/// one that fails there is a dead letter, or stops the run.
class Accounts {
 public:
  /// The outlet must outlive this. `input` is the task's topic.
  Accounts(Outlet& outlet, TopicId input);

  /// The stage's steps, one after another.
  StepId next_step() { return next_step_++; }
  Checkpoint next_checkpoint(const plan::DeadLetters& dead_letters);

  void begin_record(Output& out) {
    if (out.tally.steps.empty()) out.tally.steps.resize(outlet_.topology.steps.size());
    outlet_.output = &out;
    journal_.begin_record(out);
    if (is_input_) journal_.count(out.tally.records);
  }

  [[nodiscard]] StepCounts& counts(StepId step) const { return outlet_.output->tally.steps[step]; }
  void count(std::uint64_t& counter, std::uint64_t amount = 1) { journal_.count(counter, amount); }

  /// Takes a row through each of a query's chains. After a fault, none of its results are left.
  [[nodiscard]] Verdict run(StepId step, std::span<operators::Operator* const> chains, const Row& row,
                            operators::Context& context);

  /// For a record that was counted in at the checkpoint. Returns whether the run may go on.
  [[nodiscard]] bool fail(const Checkpoint& checkpoint, const Record& record, const Fault& fault);
  /// Takes back all that the record did, and says why the run ends.
  void stop(StepId step, const Record& record, const Fault& fault);

 private:
  void note(Incidents& incidents, std::uint64_t amount, const Record& record, std::string_view message);

  Outlet& outlet_;
  bool is_input_;
  StepId next_step_;
  Journal journal_;
};

}  // namespace weir::runtime
