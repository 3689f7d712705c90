// How an IntakeRun takes a record for the second time.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/intake.hpp"
#include "runtime/redelivery.hpp"

namespace weir::runtime {

bool IntakeRun::redeliver(const Redelivery& again, Output& out) {
  incoming_.reset(again.record);
  accounts_.count(out.tally.records);
  accounts_.set_attempts(again.attempt);
  const auto recipients = find_recipients(task_.blueprint.plan, task_.blueprint.topology, again);
  bool goes_on = false;
  if (recipients) {
    goes_on = std::ranges::all_of(*recipients, [&](StepId step) { return give(step, again.record); });
  } else {
    goes_on = accounts_.turn_away(
        streams_.front().checkpoint, again,
        {.stage = FaultStage::type, .message = "the record cannot be redriven: " + recipients.error()});
  }
  accounts_.set_attempts(0);
  return goes_on;
}

bool IntakeRun::give(StepId step, const Record& record) {
  if (dispatch_ && step == dispatch_->step) {
    if (!dispatch(record)) return false;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if (dispatcher_->is_for(i) && !read(streams_[i], record)) return false;
    }
    return true;
  }

  // Each stream's step is followed by those of its queries.
  std::size_t position = 0;
  while (step > streams_[position].checkpoint.step + streams_[position].uses.size()) ++position;
  StreamRun& stream = streams_[position];
  const Use* use = step == stream.checkpoint.step ? nullptr : &stream.uses[step - stream.checkpoint.step - 1];

  Verdict fault = check_claim(position, record);
  if (!fault && use == nullptr) return read(stream, record);
  Row row;
  if (!fault) fault = stream.reader.read(record, incoming_, row);
  // Even what the source finds wrong is the query's letter, or the next redrive would reach all the others.
  const Checkpoint& checkpoint = use != nullptr ? use->door->checkpoint : stream.checkpoint;
  if (fault || use == nullptr) {
    accounts_.count(accounts_.counts(step).in);
  } else {
    if (use->door->moves_time && !use->segment->see(row.timestamp)) return false;
    fault = use->segment->push(*use->door, row);
  }
  return !fault || fail(stream, checkpoint, record, *fault);
}

Verdict IntakeRun::check_claim(std::size_t position, const Record& record) {
  if (!dispatcher_) return std::nullopt;
  if (Verdict fault = dispatcher_->sort(record, incoming_)) return fault;
  if (dispatcher_->is_for(position)) return std::nullopt;
  const std::string& name = task_.outlet.topology.steps[streams_[position].checkpoint.step].name;
  return Fault{.stage = FaultStage::type,
               .message = fmt::format("the record's event type is not one that {} reads", printable(name))};
}

}  // namespace weir::runtime
