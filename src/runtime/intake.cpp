#include "runtime/intake.hpp"

#include <algorithm>
#include <utility>

#include "runtime/record_json.hpp"

namespace weir::runtime {
namespace {

/// The time is that of the first stream that can read the record.
class IntakeClock final : public EventClock {
 public:
  explicit IntakeClock(std::vector<StreamReader> readers) : readers_(std::move(readers)) {}

  std::optional<std::int64_t> time_of(const Record& record) override {
    incoming_.reset(record);
    for (StreamReader& reader : readers_) {
      Row row;
      if (!reader.read(record, incoming_, row)) return row.timestamp;
    }
    return std::nullopt;
  }

 private:
  std::vector<StreamReader> readers_;
  Incoming incoming_;
};

}  // namespace

std::unique_ptr<EventClock> make_event_clock(const plan::Plan& plan, const plan::Intake& intake,
                                             std::int64_t (*wall_clock)()) {
  std::vector<StreamReader> readers;
  for (const plan::Intake::Reader& reader : intake.readers) {
    const plan::Stream& stream = plan.streams[reader.stream];
    if (stream.event_time || stream.time.max_future_skew)
      readers.emplace_back(stream, plan.schemas.get(), wall_clock);
  }
  return readers.empty() ? nullptr : std::make_unique<IntakeClock>(std::move(readers));
}

IntakeRun::IntakeRun(TaskParts& task, TopicId topic, const FindSegment& find_segment)
    : task_(task),
      accounts_(task.accounts),
      intake_(task.blueprint.plan.intakes[task.blueprint.numbering.intakes.at(topic).position]),
      is_input_(task.blueprint.topology.topics[topic].is_input()) {
  const plan::Plan& plan = task.blueprint.plan;
  StepId step = task.blueprint.numbering.intakes.at(topic).first_step;
  while (prints_.size() < intake_.prints.size()) prints_.push_back(step++);
  if (const plan::Stream* typed = plan.first_typed_stream(intake_)) {
    dispatch_ = accounts_.checkpoint(step++, typed->dead_letters);
    dispatcher_.emplace(plan, intake_);
  }
  streams_.reserve(intake_.readers.size());
  for (const plan::Intake::Reader& reader : intake_.readers) {
    const plan::Stream& stream = plan.streams[reader.stream];
    StreamRun& run =
        streams_.emplace_back(accounts_.checkpoint(step++, stream.dead_letters),
                              StreamReader(stream, plan.schemas.get(), task.outlet.wiring.wall_clock));
    for (const plan::Intake::Use& use : reader.uses) {
      const Entry entry{.read = use.read, .topic = topic};
      SegmentRun& segment = find_segment(use.query, entry);
      run.uses.push_back({.segment = &segment, .door = &segment.door(entry)});
      ++step;
    }
  }
}

bool IntakeRun::process(const Record& record, Output& out) {
  begin(record, out);
  if (!prints_.empty()) print(record, nullptr, out);
  if (dispatcher_ && !dispatch(record)) return false;
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    if ((!dispatcher_ || dispatcher_->is_for(i)) && !read(streams_[i], record)) return false;
  }
  return true;
}

bool IntakeRun::reject(const Record& record, const Fault& fault, Output& out) {
  begin(record, out);
  if (task_.outlet.wiring.fail_on_error && streams_.empty()) {
    accounts_.stop(prints_.front(), record, fault);
    return false;
  }
  print(record, &fault, out);
  if (dispatch_) {
    accounts_.count(accounts_.counts(dispatch_->step).in);
    return accounts_.fail(*dispatch_, record, fault);
  }
  return std::ranges::all_of(streams_, [&](StreamRun& stream) {
    accounts_.count(accounts_.counts(stream.checkpoint.step).in);
    return fail(stream, stream.checkpoint, record, fault);
  });
}

std::int64_t IntakeRun::time_of(const Record& record) {
  if (!clock_) clock_ = make_event_clock(task_.blueprint.plan, intake_, task_.outlet.wiring.wall_clock);
  return *clock_ ? (*clock_)->time_of(record).value_or(operators::start_of_time) : record.timestamp;
}

void IntakeRun::begin(const Record& record, Output& out) {
  incoming_.reset(record);
  if (is_input_) accounts_.count(out.tally.records);
}

/// PRINT shows every record, and one that could not be read as its dead letter would look.
void IntakeRun::print(const Record& record, const Fault* fault, Output& out) {
  for (const StepId step : prints_) {
    if (fault == nullptr) {
      line_ = "{";
      append_record_members(line_, record);
      line_ += '}';
    } else {
      line_ = dead_letter_json(
          {.record = record, .fault = *fault, .step = task_.outlet.topology.steps[step].name});
    }
    out.console.push_back({.step = step, .json = out.arena.copy(line_)});
    StepCounts& counts = accounts_.counts(step);
    for (std::uint64_t* counter : {&counts.in, &counts.out, &counts.written}) accounts_.count(*counter);
  }
}

bool IntakeRun::dispatch(const Record& record) {
  StepCounts& counts = accounts_.counts(dispatch_->step);
  accounts_.count(counts.in);
  if (const Verdict fault = dispatcher_->sort(record, incoming_))
    return fail(streams_.front(), *dispatch_, record, *fault);
  accounts_.count(dispatcher_->is_claimed() ? counts.out : counts.filtered);
  return true;
}

bool IntakeRun::read(StreamRun& stream, const Record& record) {
  StepCounts& counts = accounts_.counts(stream.checkpoint.step);
  accounts_.count(counts.in);
  Row row;
  if (const Verdict fault = stream.reader.read(record, incoming_, row))
    return fail(stream, stream.checkpoint, record, *fault);
  accounts_.count(counts.out);
  for (const Use& use : stream.uses) {
    if (use.door->moves_time && !use.segment->see(row.timestamp)) return false;
    const Verdict fault = use.segment->push(*use.door, row);
    if (fault && !fail(stream, use.door->checkpoint, record, *fault)) return false;
  }
  return true;
}

bool IntakeRun::fail(StreamRun& stream, const Checkpoint& checkpoint, Record record, const Fault& fault) {
  if (const Bytes key = stream.reader.derive_key(record, incoming_))
    record.key = task_.outlet.output->arena.copy(*key);
  return accounts_.fail(checkpoint, record, fault);
}

}  // namespace weir::runtime
