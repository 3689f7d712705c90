#include "runtime/pipeline.hpp"

#include "plan/binder.hpp"
#include "plan/describe.hpp"
#include "runtime/literal_task.hpp"
#include "runtime/stage_task.hpp"
#include "runtime/stream_reader.hpp"
#include "runtime/topology_builder.hpp"

namespace weir::runtime {
namespace {

/// The time is that of the first stream that can read the record.
class StageClock final : public EventClock {
 public:
  explicit StageClock(std::vector<StreamReader> readers) : readers_(std::move(readers)) {}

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

Pipeline::Pipeline(std::shared_ptr<const plan::Plan> plan)
    : plan_(std::move(plan)), topology_(topology_of(*plan_)) {}

Pipeline Pipeline::compile(const Script& script, const CompileOptions& options) {
  const plan::Surroundings surroundings{.group = options.group,
                                        .variables = options.variables,
                                        .settings = options.settings,
                                        .prelude = options.prelude,
                                        .registry = options.registry};
  return Pipeline(std::make_shared<const plan::Plan>(plan::bind(script, surroundings)));
}

std::span<const Warning> Pipeline::warnings() const { return plan_->warnings; }
std::span<const std::filesystem::path> Pipeline::files() const { return plan_->files; }
std::string Pipeline::describe() const { return plan::describe(*plan_); }

std::unique_ptr<Task> Pipeline::make_task(TopicId input, const Wiring& wiring) const {
  return plan_->stages[input].is_literal() ? make_literal_task(*plan_, topology_, input, wiring)
                                           : make_stage_task(*plan_, topology_, input, wiring);
}

std::unique_ptr<EventClock> Pipeline::make_clock(TopicId input) const {
  std::vector<StreamReader> readers;
  for (const plan::Stage::Reader& reader : plan_->stages[input].readers) {
    const plan::Stream& stream = plan_->streams[reader.stream];
    if (stream.event_time) readers.emplace_back(stream, plan_->schemas.get());
  }
  return readers.empty() ? nullptr : std::make_unique<StageClock>(std::move(readers));
}

}  // namespace weir::runtime
