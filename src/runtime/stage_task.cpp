#include "runtime/stage_task.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "operators/filter.hpp"
#include "operators/project.hpp"
#include "operators/split.hpp"
#include "runtime/accounts.hpp"
#include "runtime/dispatcher.hpp"
#include "runtime/record_json.hpp"
#include "runtime/stream_reader.hpp"

namespace weir::runtime {
namespace {

using operators::Operator;
using OperatorPtr = std::unique_ptr<Operator>;

OperatorPtr make_operator(const plan::Filter& filter, Operator& next) {
  return operators::make_filter(filter.condition, next);
}

OperatorPtr make_operator(const plan::Split& split, Operator& next) {
  return operators::make_split(split.width, split.arrays, next);
}

OperatorPtr make_operator(const plan::Project& project, Operator& next) {
  return operators::make_project({.columns = project.columns,
                                  .kept_by_null_value = project.kept_by_null_value,
                                  .rekeys = project.rekeys},
                                 next);
}

struct QueryRun {
  Checkpoint checkpoint;
  operators::Context context;
  std::vector<OperatorPtr> operators;
  std::vector<Operator*> chains;  // the first of each; all end in the one sink
};

struct StreamRun {
  Checkpoint checkpoint;
  StreamReader reader;
  std::vector<QueryRun> queries;
};

/// Takes each record through all its queries before the next, so that the order of the output never
/// depends on where a transport cut its batches.
class StageTask final : public Task {
 public:
  StageTask(const plan::Plan& plan, const Topology& topology, TopicId input, const Wiring& wiring)
      : outlet_{.plan = plan, .topology = topology, .wiring = wiring}, accounts_(outlet_, input) {
    const plan::Stage& stage = plan.stages[input];
    while (prints_.size() < stage.prints.size()) prints_.push_back(accounts_.next_step());
    if (const plan::Stream* typed = plan.first_typed_stream(stage)) {
      dispatch_ = accounts_.next_checkpoint(typed->dead_letters);
      dispatcher_.emplace(plan, stage);
    }
    streams_.reserve(stage.readers.size());
    for (const plan::Stage::Reader& reader : stage.readers) {
      const plan::Stream& stream = plan.streams[reader.stream];
      StreamRun& run = streams_.emplace_back(accounts_.next_checkpoint(stream.dead_letters),
                                             StreamReader(stream, plan.schemas.get()));
      for (const std::size_t index : reader.queries) run.queries.push_back(make_query(plan.queries[index]));
    }
  }

  bool process(const Record& record, Output& out) override {
    begin(record, out);
    if (!prints_.empty()) print(record, nullptr, out);
    if (dispatcher_ && !dispatch(record)) return false;
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if ((!dispatcher_ || dispatcher_->is_for(i)) && !read(streams_[i], record)) return false;
    }
    return true;
  }

  bool reject(const Record& record, const Fault& fault, Output& out) override {
    begin(record, out);
    if (outlet_.wiring.fail_on_error && streams_.empty()) {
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

 private:
  QueryRun make_query(const plan::Query& query) {
    QueryRun run{.checkpoint = accounts_.next_checkpoint(query.dead_letters),
                 .context = operators::Context(scratch_, query.rejects_failures)};
    const auto* to_stream = std::get_if<plan::ToStream>(&query.target);
    Operator& sink = *run.operators.emplace_back(
        to_stream != nullptr ? make_topic_sink(*to_stream, outlet_)
                             : make_console_sink(std::get<plan::ToConsole>(query.target).layout,
                                                 run.checkpoint.step, outlet_));
    for (const plan::Chain& chain : query.chains) {
      Operator* next = &sink;
      for (const auto& operation : std::views::reverse(chain)) {
        OperatorPtr made =
            std::visit([&](const auto& known) { return make_operator(known, *next); }, *operation);
        next = run.operators.emplace_back(std::move(made)).get();
      }
      run.chains.push_back(next);
    }
    return run;
  }

  void begin(const Record& record, Output& out) {
    incoming_.reset(record);
    accounts_.begin_record(out);
  }

  /// PRINT shows every record, and one that could not be read as its dead letter would look.
  void print(const Record& record, const Fault* fault, Output& out) {
    for (const StepId step : prints_) {
      if (fault == nullptr) {
        line_ = "{";
        append_record_members(line_, record);
        line_ += '}';
      } else {
        line_ =
            dead_letter_json({.record = record, .fault = *fault, .step = outlet_.topology.steps[step].name});
      }
      out.console.push_back({.step = step, .json = out.arena.copy(line_)});
      StepCounts& counts = accounts_.counts(step);
      for (std::uint64_t* counter : {&counts.in, &counts.out, &counts.written}) accounts_.count(*counter);
    }
  }

  // These three return whether the run may go on.

  bool dispatch(const Record& record) {
    StepCounts& counts = accounts_.counts(dispatch_->step);
    accounts_.count(counts.in);
    if (const Verdict fault = dispatcher_->sort(record, incoming_))
      return fail(streams_.front(), *dispatch_, record, *fault);
    accounts_.count(dispatcher_->is_claimed() ? counts.out : counts.filtered);
    return true;
  }

  bool read(StreamRun& stream, const Record& record) {
    StepCounts& counts = accounts_.counts(stream.checkpoint.step);
    accounts_.count(counts.in);
    Row row;
    if (const Verdict fault = stream.reader.read(record, incoming_, row))
      return fail(stream, stream.checkpoint, record, *fault);
    accounts_.count(counts.out);
    for (QueryRun& query : stream.queries) {
      const Verdict fault = accounts_.run(query.checkpoint.step, query.chains, row, query.context);
      if (fault && !fail(stream, query.checkpoint, record, *fault)) return false;
    }
    return true;
  }

  bool fail(StreamRun& stream, const Checkpoint& checkpoint, Record record, const Fault& fault) {
    if (const Bytes key = stream.reader.derive_key(record, incoming_))
      record.key = outlet_.output->arena.copy(*key);
    return accounts_.fail(checkpoint, record, fault);
  }

  Outlet outlet_;
  Accounts accounts_;
  Incoming incoming_;
  Arena scratch_;  // of the query that is running
  std::vector<StepId> prints_;
  // Both are set if any of the streams has an event type.
  std::optional<Checkpoint> dispatch_;
  std::optional<Dispatcher> dispatcher_;
  std::vector<StreamRun> streams_;
  std::string line_;
};

}  // namespace

std::unique_ptr<Task> make_stage_task(const plan::Plan& plan, const Topology& topology, TopicId input,
                                      const Wiring& wiring) {
  return std::make_unique<StageTask>(plan, topology, input, wiring);
}

}  // namespace weir::runtime
