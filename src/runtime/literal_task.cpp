#include "runtime/literal_task.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "operators/project.hpp"
#include "runtime/accounts.hpp"

namespace weir::runtime {
namespace {

class LiteralTask final : public Task {
 public:
  LiteralTask(const plan::Plan& plan, const Topology& topology, StepId step, const Wiring& wiring)
      : outlet_{.plan = plan, .topology = topology, .wiring = wiring}, accounts_(outlet_) {
    for (const plan::Literals& literals : plan.literals) {
      const plan::Stream& stream = plan.streams[literals.stream];
      for (const plan::Literals::Tuple& tuple : literals.rows)
        rows_.push_back({.tuple = &tuple, .target = targets_.size()});
      targets_.push_back({.checkpoint = accounts_.checkpoint(step++, stream.dead_letters),
                          .sink = make_topic_sink({.stream = literals.stream}, outlet_),
                          .key_count = stream.key.columns.size()});
    }
  }

  bool process(TopicId /*input*/, const Record& record, Output& out) override {
    const Entry& entry = rows_.at(static_cast<std::size_t>(record.offset));
    const Target& target = targets_[entry.target];
    arena_.reset();
    accounts_.begin(out);

    Row row{.timestamp = record.timestamp, .origin = &record};
    expr::Frame frame{.arena = arena_};
    if (entry.tuple->rowtime) {
      const Value time = entry.tuple->rowtime->code->evaluate(frame);
      if (!time.is_null()) row.timestamp = time.as_integer();
    }
    const std::span<const expr::Labelled> columns = entry.tuple->values.columns;
    row.null_key = std::ranges::all_of(columns.first(target.key_count), [](const expr::Labelled& column) {
      return column.code->constant() && column.code->constant()->is_null();
    });
    const auto project = operators::make_project({.columns = columns}, *target.sink);
    operators::Context context(arena_, /*rejects_failures=*/true);
    const Verdict fault = accounts_.run(target.checkpoint.step, std::array{project.get()}, row, context);
    return !fault || fail(entry, record, *fault);
  }

  bool reject(TopicId /*input*/, const Record& record, const Fault& fault, Output& out) override {
    const Entry& entry = rows_.at(static_cast<std::size_t>(record.offset));
    accounts_.begin(out);
    accounts_.count(accounts_.counts(targets_[entry.target].checkpoint.step).in);
    return fail(entry, record, fault);
  }

  bool redeliver(TopicId /*input*/, const Redelivery& /*again*/, Output& /*out*/) override {
    throw std::logic_error("the rows of INSERT ... VALUES are never redriven");
  }

 private:
  struct Target {
    Checkpoint checkpoint;
    std::unique_ptr<operators::Operator> sink;
    std::size_t key_count;
  };
  struct Entry {
    const plan::Literals::Tuple* tuple;
    std::size_t target;
  };

  /// The record is empty, so its dead letter shows the row instead.
  bool fail(const Entry& entry, Record record, const Fault& fault) {
    record.value = entry.tuple->text;
    return accounts_.fail(targets_[entry.target].checkpoint, record, fault);
  }

  Outlet outlet_;
  Accounts accounts_;
  Arena arena_;
  std::vector<Target> targets_;
  std::vector<Entry> rows_;
};

}  // namespace

std::unique_ptr<Task> make_literal_task(const plan::Plan& plan, const Topology& topology, StepId first_step,
                                        const Wiring& wiring) {
  return std::make_unique<LiteralTask>(plan, topology, first_step, wiring);
}

}  // namespace weir::runtime
