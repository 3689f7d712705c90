#include "runtime/accounts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weir::runtime {

Accounts::Accounts(Outlet& outlet, TopicId input)
    : outlet_(outlet),
      is_input_(outlet.topology.topics[input].is_input()),
      next_step_(static_cast<StepId>(std::ranges::find(outlet.topology.steps, input, &Step::input) -
                                     outlet.topology.steps.begin())),
      journal_(outlet.wiring.fail_on_error) {}

Checkpoint Accounts::next_checkpoint(const plan::DeadLetters& dead_letters) {
  const Destination destination(outlet_.topology, outlet_.wiring, dead_letters.topic.name);
  return {.step = next_step(), .dead_letters = DeadLetterWriter(destination, dead_letters.form)};
}

Verdict Accounts::run(StepId step, std::span<operators::Operator* const> chains, const Row& row,
                      operators::Context& context) {
  StepCounts& step_counts = counts(step);
  count(step_counts.in);
  const Journal::Mark before = Journal::mark(*outlet_.output);
  context.begin_record();
  for (operators::Operator* first : chains) {
    if (Verdict fault = first->push(row, context)) {
      Journal::take_back_to(before, *outlet_.output);
      return fault;
    }
  }
  const operators::Context::Counts& made = context.counts();
  count(made.written == 0 ? step_counts.filtered : step_counts.out);
  count(step_counts.written, made.written);
  if (made.failures > 0)
    note(step_counts.failed_expressions, made.failures, *row.origin, context.first_failure());
  return std::nullopt;
}

bool Accounts::fail(const Checkpoint& checkpoint, const Record& record, const Fault& fault) {
  if (outlet_.wiring.fail_on_error) {
    stop(checkpoint.step, record, fault);
    return false;
  }
  checkpoint.dead_letters.write(
      {.record = record, .fault = fault, .step = outlet_.topology.steps[checkpoint.step].name},
      *outlet_.output);
  note(counts(checkpoint.step).dead_letters[static_cast<std::size_t>(fault.stage)], 1, record, fault.message);
  return true;
}

void Accounts::stop(StepId step, const Record& record, const Fault& fault) {
  Output& out = *outlet_.output;
  journal_.take_back_record(out);
  out.failure = fmt::format("bad record at {}: {} (in {}, stage {})", describe_place(record), fault.message,
                            outlet_.topology.steps[step].name, name_of(fault.stage));
}

void Accounts::note(Incidents& incidents, std::uint64_t amount, const Record& record,
                    std::string_view message) {
  if (incidents.count == 0) incidents.first = fmt::format("{}: {}", describe_place(record), message);
  count(incidents.count, amount);
}

}  // namespace weir::runtime
