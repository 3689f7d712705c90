#include "runtime/pipeline.hpp"

#include <algorithm>
#include <map>

#include "plan/binder.hpp"
#include "plan/describe.hpp"
#include "runtime/stage_task.hpp"

namespace weir::runtime {
namespace {

/// Numbers a plan's topics and steps. A stage's topic gets the stage's own position.
class TopologyBuilder {
 public:
  explicit TopologyBuilder(const plan::Plan& plan) : plan_(plan) {
    for (const plan::Stage& stage : plan.stages) {
      Topic& topic = topology_.topics[id_of(stage.topic)];
      topic.is_read = true;
      const auto is_raw = [&](const plan::Stage::Reader& reader) {
        return has_raw_rows(plan.streams[reader.stream]);
      };
      if (!stage.readers.empty() && std::ranges::all_of(stage.readers, is_raw))
        topic.rows.syntax = RowSyntax::text;
    }
    for (TopicId input = 0; input < plan.stages.size(); ++input) add_steps(plan.stages[input], input);
    for (const plan::Stream& stream : plan.streams) add_settings(stream.topic);
  }

  [[nodiscard]] Topology take() && { return std::move(topology_); }

 private:
  static bool has_raw_rows(const plan::Stream& stream) {
    return row_layout(stream.key, stream.value).is_raw();
  }

  TopicId id_of(const std::string& name) {
    const auto [entry, is_new] = ids_.emplace(name, static_cast<TopicId>(topology_.topics.size()));
    if (is_new) topology_.topics.push_back({.name = name});
    return entry->second;
  }

  Topic& written_by(TopicId input, const std::string& name) {
    Topic& topic = topology_.topics[id_of(name)];
    if (!std::ranges::contains(topic.upstream, input)) topic.upstream.push_back(input);
    return topic;
  }

  void add_settings(const plan::TopicSettings& settings) {
    const auto found = ids_.find(settings.name);
    if (found == ids_.end()) return;
    Topic& topic = topology_.topics[found->second];
    if (!topic.partitions) topic.partitions = settings.partitions;
    if (!topic.replicas) topic.replicas = settings.replicas;
  }

  void add_console_step(std::string name, TopicId input, const plan::Sampling& sampling) {
    topology_.steps.push_back({.kind = Step::Kind::console,
                               .name = std::move(name),
                               .input = input,
                               .interval = sampling.interval,
                               .limit = sampling.limit});
  }

  void add_query(const plan::Query& query, TopicId input) {
    if (const auto* sink = std::get_if<plan::ToStream>(&query.target)) {
      const plan::Stream& stream = plan_.streams[sink->stream];
      const bool copies_json =
          sink->keeps_key_bytes && plan_.streams[query.source].value.format == formats::Format::json;
      Topic& topic = written_by(input, stream.topic.name);
      topic.is_sink = true;
      topic.rows.syntax = has_raw_rows(stream) && !copies_json ? RowSyntax::text : RowSyntax::json;
      topology_.steps.push_back(
          {.kind = Step::Kind::query, .name = query.name, .input = input, .sink = id_of(topic.name)});
    } else {
      add_console_step(query.name, input, std::get<plan::ToConsole>(query.target).sampling);
    }
    written_by(input, query.dead_letters.topic.name).takes_dead_letters = true;
  }

  void add_steps(const plan::Stage& stage, TopicId input) {
    for (const std::size_t print : stage.prints) {
      add_console_step("PRINT " + stage.topic, input, plan_.prints[print].sampling);
    }
    for (const plan::Stage::Reader& reader : stage.readers) {
      const plan::Stream& stream = plan_.streams[reader.stream];
      topology_.steps.push_back({.kind = Step::Kind::source, .name = stream.name, .input = input});
      for (const std::size_t query : reader.queries) add_query(plan_.queries[query], input);
      written_by(input, stream.dead_letters.topic.name).takes_dead_letters = true;
    }
  }

  const plan::Plan& plan_;
  Topology topology_;
  std::map<std::string, TopicId> ids_;
};

}  // namespace

Pipeline::Pipeline(std::shared_ptr<const plan::Plan> plan)
    : plan_(std::move(plan)), topology_(TopologyBuilder(*plan_).take()) {}

Pipeline Pipeline::compile(const Script& script, const CompileOptions& options) {
  return Pipeline(std::make_shared<const plan::Plan>(plan::bind(script, options.group)));
}

std::span<const Warning> Pipeline::warnings() const { return plan_->warnings; }
std::span<const std::filesystem::path> Pipeline::files() const { return plan_->files; }
std::string Pipeline::describe() const { return plan::describe(*plan_); }

std::unique_ptr<Task> Pipeline::make_task(TopicId input, const Wiring& wiring) const {
  return make_stage_task(*plan_, topology_, input, wiring);
}

}  // namespace weir::runtime
