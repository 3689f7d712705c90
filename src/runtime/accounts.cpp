#include "runtime/accounts.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/redelivery.hpp"

namespace weir::runtime {

Checkpoint Accounts::checkpoint(StepId step, const plan::DeadLetters& dead_letters) const {
  const Destination destination(outlet_.topology, outlet_.wiring, dead_letters.topic.name);
  return {.step = step, .dead_letters = DeadLetterWriter(destination, dead_letters.form)};
}

Verdict Accounts::run(StepId step, std::span<operators::Operator* const> chains, const Row& row,
                      operators::Context& context) {
  StepCounts& step_counts = counts(step);
  count(step_counts.in);
  outlet_.step = step;
  const Journal::Mark before = Journal::mark(*outlet_.output);
  const state::Undo::Mark state_before = undo_.mark();
  for (operators::Operator* first : chains) {
    if (Verdict fault = first->push(row, context)) {
      Journal::take_back_to(before, *outlet_.output);
      undo_.roll_back_to(state_before);
      return fault;
    }
  }
  const operators::Context::Counts& made = context.counts();
  count(step_counts.written, made.written);
  if (context.reported()) [[unlikely]] {
    is_report_ = true;
    return std::move(context.reported());
  }
  count(made.written == 0 && !made.kept ? step_counts.filtered : step_counts.out);
  if (made.failures > 0)
    note(step_counts.failed_expressions, made.failures, *row.origin, context.first_failure());
  return std::nullopt;
}

bool Accounts::fail(const Checkpoint& checkpoint, const Record& record, const Fault& fault,
                    std::string_view row) {
  Rejection rejection{
      .record = record, .fault = fault, .step = outlet_.topology.steps[checkpoint.step].name, .row = row};
  const bool is_report = std::exchange(is_report_, false);
  if (row.empty()) {
    const auto [role, is_new] = roles_.try_emplace(checkpoint.step);
    if (is_new) role->second = role_of(outlet_.topology, checkpoint.step);
    rejection.role = role->second;
    rejection.attempts = attempts_;
    rejection.is_report = is_report;
  }
  return fail(checkpoint, rejection);
}

bool Accounts::turn_away(const Checkpoint& checkpoint, const Redelivery& again, const Fault& fault) {
  count(counts(checkpoint.step).in);
  return fail(checkpoint, Rejection{.record = again.record,
                                    .fault = fault,
                                    .step = again.query,
                                    .role = again.role,
                                    .attempts = again.attempt});
}

bool Accounts::fail(const Checkpoint& checkpoint, const Rejection& rejection) {
  const Record& record = rejection.record;
  const Fault& fault = rejection.fault;
  if (outlet_.wiring.fail_on_error) {
    stop(checkpoint.step, record, fault);
    return false;
  }
  Output& out = *outlet_.output;
  const std::string_view json = checkpoint.dead_letters.write(rejection, out);
  out.letters.push_back({.step = checkpoint.step,
                         .stage = fault.stage,
                         .error = out.arena.copy(fault.message),
                         .path = out.arena.copy(fault.path),
                         .json = json});
  note(counts(checkpoint.step).dead_letters[static_cast<std::size_t>(fault.stage)], 1, record, fault.message);
  return true;
}

void Accounts::stop(StepId step, const Record& record, const Fault& fault) {
  Output& out = *outlet_.output;
  journal_.take_back_record(out);
  undo_.roll_back_to(0);
  has_stopped_ = true;
  out.failure = fmt::format("bad record at {}: {} (in {}, stage {})", describe_place(record), fault.message,
                            outlet_.topology.steps[step].name, name_of(fault.stage));
}

void Accounts::note(Incidents& incidents, std::uint64_t amount, const Record& record,
                    std::string_view message) {
  if (incidents.count == 0) incidents.first = fmt::format("{}: {}", describe_place(record), message);
  count(incidents.count, amount);
}

}  // namespace weir::runtime
