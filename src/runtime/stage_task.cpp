#include "runtime/stage_task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <utility>

#include "operators/filter.hpp"
#include "operators/project.hpp"
#include "runtime/dead_letter.hpp"
#include "runtime/journal.hpp"
#include "runtime/record_json.hpp"
#include "runtime/sinks.hpp"
#include "runtime/stream_reader.hpp"

namespace weir::runtime {
namespace {

using OperatorPtr = std::unique_ptr<operators::Operator>;

OperatorPtr make_operator(const plan::Filter& filter, OperatorPtr next) {
  return operators::make_filter(filter.condition, std::move(next));
}

OperatorPtr make_operator(const plan::Project& project, OperatorPtr next) {
  return operators::make_project(project.columns, project.key_count, std::move(next));
}

/// A step that can fail a record.
struct Checkpoint {
  StepId step;
  DeadLetterWriter dead_letters;
};

struct QueryRun {
  Checkpoint checkpoint;
  operators::Context context;
  OperatorPtr first;
};

struct StreamRun {
  Checkpoint checkpoint;
  const plan::Stream& stream;
  std::vector<QueryRun> queries;
  // Made when first needed, since most runs see only records or only rows.
  std::array<std::optional<StreamReader>, 2> readers;

  StreamReader& reader_for(const Record& record) {
    std::optional<StreamReader>& reader = readers[record.is_row ? 1 : 0];
    return reader ? *reader : reader.emplace(stream, record.is_row);
  }
};

/// Takes each record through all its queries before the next, so that the order of the output never
/// depends on where a transport cut its batches.
class StageTask final : public Task {
 public:
  StageTask(const plan::Plan& plan, const Topology& topology, TopicId input, const Wiring& wiring)
      : topology_(topology),
        is_input_(topology.topics[input].is_input()),
        fail_on_error_(wiring.fail_on_error),
        journal_(wiring.fail_on_error) {
    const plan::Stage& stage = plan.stages[input];
    auto step =
        static_cast<StepId>(std::ranges::find(topology.steps, input, &Step::input) - topology.steps.begin());
    const auto next_checkpoint = [&](const plan::DeadLetters& letters) {
      return Checkpoint{.step = step++,
                        .dead_letters = {Destination(topology, wiring, letters.topic.name), letters.form}};
    };

    while (prints_.size() < stage.prints.size()) prints_.push_back(step++);
    for (const plan::Stage::Reader& reader : stage.readers) {
      const plan::Stream& stream = plan.streams[reader.stream];
      StreamRun run{.checkpoint = next_checkpoint(stream.dead_letters), .stream = stream};
      for (const std::size_t index : reader.queries) {
        const plan::Query& query = plan.queries[index];
        const Checkpoint checkpoint = next_checkpoint(query.dead_letters);
        run.queries.push_back({.checkpoint = checkpoint,
                               .context = operators::Context(incoming_.arena, query.rejects_failures),
                               .first = make_operators(plan, query, checkpoint.step, wiring)});
      }
      streams_.push_back(std::move(run));
    }
  }

  bool process(const Record& record, Output& out) override {
    begin(record, out);
    if (!prints_.empty()) print(record, nullptr, out);
    for (StreamRun& stream : streams_) {
      StepCounts& counts = out.tally.steps[stream.checkpoint.step];
      journal_.count(counts.in);
      Row row;
      if (const Verdict fault = stream.reader_for(record).read(record, incoming_, row)) {
        if (!fail(stream, stream.checkpoint, record, *fault, out)) return false;
        continue;
      }
      journal_.count(counts.out);
      for (QueryRun& query : stream.queries) {
        const Verdict fault = run(query, row, out);
        if (fault && !fail(stream, query.checkpoint, record, *fault, out)) return false;
      }
    }
    return true;
  }

  bool reject(const Record& record, const Fault& fault, Output& out) override {
    begin(record, out);
    if (fail_on_error_)
      return stop(streams_.empty() ? prints_[0] : streams_[0].checkpoint.step, record, fault, out);
    print(record, &fault, out);
    return std::ranges::all_of(streams_, [&](StreamRun& stream) {
      journal_.count(out.tally.steps[stream.checkpoint.step].in);
      return fail(stream, stream.checkpoint, record, fault, out);
    });
  }

 private:
  OperatorPtr make_operators(const plan::Plan& plan, const plan::Query& query, StepId step,
                             const Wiring& wiring) {
    OperatorPtr chain;
    if (const auto* sink = std::get_if<plan::ToStream>(&query.target)) {
      const plan::Stream& stream = plan.streams[sink->stream];
      chain = make_topic_sink(stream, sink->keeps_key_bytes,
                              Destination(topology_, wiring, stream.topic.name), outlet_);
    } else {
      chain = make_console_sink(std::get<plan::ToConsole>(query.target).layout, step, outlet_);
    }
    for (const plan::Operation& operation : std::views::reverse(query.operations)) {
      chain =
          std::visit([&](const auto& known) { return make_operator(known, std::move(chain)); }, operation);
    }
    return chain;
  }

  void begin(const Record& record, Output& out) {
    if (out.tally.steps.empty()) out.tally.steps.resize(topology_.steps.size());
    outlet_.output = &out;
    incoming_.reset(record);
    journal_.begin_record(out);
    if (is_input_) journal_.count(out.tally.records);
  }

  /// PRINT shows every record, and one that could not be read as its dead letter would look.
  void print(const Record& record, const Fault* fault, Output& out) {
    for (const StepId step : prints_) {
      if (fault == nullptr) {
        line_ = "{";
        append_record_members(line_, record);
        line_ += '}';
      } else {
        line_ = dead_letter_json({.record = record, .fault = *fault, .step = topology_.steps[step].name});
      }
      out.console.push_back({.step = step, .json = out.arena.copy(line_)});
      journal_.count(out.tally.steps[step].in);
      journal_.count(out.tally.steps[step].out);
    }
  }

  Verdict run(QueryRun& query, const Row& row, Output& out) {
    StepCounts& counts = out.tally.steps[query.checkpoint.step];
    journal_.count(counts.in);
    const Journal::Mark before = Journal::mark(out);
    query.context.forget_failures();
    if (Verdict fault = query.first->push(row, query.context)) {
      Journal::take_back_to(before, out);
      return fault;
    }
    journal_.count(Journal::mark(out) == before ? counts.filtered : counts.out);
    if (query.context.failures() > 0) {
      note(counts.failed_expressions, query.context.failures(), *row.origin, query.context.first_failure());
    }
    return std::nullopt;
  }

  void note(Incidents& incidents, std::uint64_t count, const Record& record, std::string_view message) {
    if (incidents.count == 0) incidents.first = fmt::format("{}: {}", describe_place(record), message);
    journal_.count(incidents.count, count);
  }

  /// Returns whether the run may go on.
  bool fail(StreamRun& stream, const Checkpoint& checkpoint, Record record, const Fault& fault, Output& out) {
    if (fail_on_error_) return stop(checkpoint.step, record, fault, out);
    if (const Bytes key = stream.reader_for(record).derive_key(incoming_)) record.key = out.arena.copy(*key);
    checkpoint.dead_letters.write(
        {.record = record, .fault = fault, .step = topology_.steps[checkpoint.step].name}, out);
    note(out.tally.steps[checkpoint.step].dead_letters[static_cast<std::size_t>(fault.stage)], 1, record,
         fault.message);
    return true;
  }

  bool stop(StepId step, const Record& record, const Fault& fault, Output& out) {
    journal_.take_back_record(out);
    out.failure = fmt::format("bad record at {}: {} (in {}, stage {})", describe_place(record), fault.message,
                              topology_.steps[step].name, name_of(fault.stage));
    return false;
  }

  const Topology& topology_;
  bool is_input_;
  bool fail_on_error_;
  Journal journal_;
  Incoming incoming_;
  Outlet outlet_;
  std::vector<StepId> prints_;
  std::vector<StreamRun> streams_;
  std::string line_;
};

}  // namespace

std::unique_ptr<Task> make_stage_task(const plan::Plan& plan, const Topology& topology, TopicId input,
                                      const Wiring& wiring) {
  return std::make_unique<StageTask>(plan, topology, input, wiring);
}

}  // namespace weir::runtime
