#include "pattern/rig.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "operators/stateful.hpp"
#include "pattern/compile.hpp"
#include "plan/plan.hpp"
#include "state/layout.hpp"

namespace weir::pattern_test {
namespace {

std::int64_t now = 1'000'000;

void require(bool goes_on) {
  if (!goes_on) throw std::runtime_error("the task has stopped");
}

bool is_the_tasks_own(std::string_view stored_key) {
  const state::Address address = state::parse_address(stored_key).value();
  return !address.list &&
         (address.key == operators::watermark_key || address.key == operators::sequence_key ||
          address.key.starts_with(operators::origins_key));
}

}  // namespace

runtime::Pipeline compile(const std::string& statements, const std::string& properties, bool has_note) {
  const std::string script = fmt::format(
      "CREATE STREAM s (k STRING KEY, id BIGINT, x BIGINT, y BIGINT{}) "
      "WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON'{});\n{}",
      has_note ? ", note STRING" : "", properties, statements);
  return runtime::Pipeline::compile({.name = "test.sql", .text = script}, {.group = "app"});
}

bool remembers_every_key(const runtime::Pipeline& pipeline) {
  const plan::Node& node = *pipeline.plan().queries.front().nodes.front().node;
  return pattern::remembers_every_key(*std::get<operators::Recognition>(node.spec).program);
}

std::string_view Written::member(std::string_view name) const {
  const std::string label = fmt::format("\"{}\":", name);
  const std::size_t at = value.find(label);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = value.substr(at + label.size());
  if (!rest.starts_with('"')) return rest.substr(0, rest.find_first_of(",}"));
  std::size_t end = 1;
  while (rest[end] != '"') end += rest[end] == '\\' ? 2 : 1;
  return rest.substr(1, end - 1);
}

Rig::Rig(const runtime::Pipeline& pipeline, Reader reader, std::size_t memory_bytes)
    : pipeline_(pipeline), reader_(std::move(reader)), memory_bytes_(memory_bytes) {
  const std::size_t topics = pipeline.topology().topics.size();
  wiring_.topics.resize(topics);
  wiring_.placement = pipeline.place(std::vector<runtime::Partitioning>(topics));
  wiring_.wall_clock = [] { return now; };
  changelogs_.resize(wiring_.placement.stages.front().changelogs.size());
  start();
}

void Rig::feed(std::string_view key, std::int64_t time, std::int64_t id, std::string_view value) {
  const std::string id_text = std::to_string(id);
  const std::array headers{Header{.name = "id", .value = id_text}};
  const Record record{
      .topic = "in", .offset = id, .timestamp = time, .key = key, .value = value, .headers = headers};
  require(task_->process(0, record, out_));
  follow_up();
}

void Rig::wait(std::int64_t millis) {
  for (const std::int64_t step : {std::int64_t{0}, millis}) {
    now += step;
    task_->tick(std::array{runtime::Reading::caught_up}, out_);
    follow_up();
  }
}

void Rig::close() {
  is_closed_ = true;
  task_->finish(0, runtime::Ending::close);
  follow_up();
}

void Rig::restart() {
  commit();
  task_.reset();
  shards_.clear();
  start();
}

std::size_t Rig::stored_entries() {
  commit();
  std::size_t count = 0;
  for (const auto& changelog : changelogs_)
    count +=
        std::ranges::count_if(changelog, [](const auto& entry) { return !is_the_tasks_own(entry.first); });
  return count;
}

void Rig::start() {
  storage_ = state::open_in_memory(state::make_memory_disk(), memory_bytes_);
  std::vector<state::Shard*> restored;
  restored.reserve(changelogs_.size());
  for (const auto& changelog : changelogs_) {
    state::Shard& shard = *shards_.emplace_back(storage_->open(std::to_string(restored.size()), 0));
    for (const auto& [key, value] : changelog) shard.restore(key, value);
    shard.save({});
    restored.push_back(&shard);
  }
  task_ = pipeline_.make_task(0, 0, wiring_, restored);
  if (is_closed_) task_->finish(0, runtime::Ending::close);
}

void Rig::commit() {
  task_->write_down();
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    shards_[i]->log_changes([&](std::string_view key, Bytes value) {
      if (value) {
        changelogs_[i][std::string(key)] = *value;
      } else {
        changelogs_[i].erase(std::string(key));
      }
    });
    shards_[i]->save({});
  }
}

void Rig::deliver() {
  for (const runtime::OutputRecord& record : out_.records) {
    reader_({.is_letter = !pipeline_.topology().topics[record.topic].is_sink,
             .key = record.key.value_or(""),
             .time = record.timestamp.value_or(-1),
             .value = record.value.value_or("NULL"),
             .id = record.headers.empty() ? -1 : std::stoll(std::string(*record.headers.front().value))});
  }
  tally_.add(out_.tally);
  out_.clear();
}

void Rig::follow_up() {
  // A new task may be busy with nothing, so a step follows a restart before there can be another.
  for (bool has_worked = false, may_restart = true;; has_worked = true) {
    const bool has_written = !out_.records.empty();
    deliver();
    if (storage_->is_over_budget() && wants_trim()) {
      commit();
      for (const auto& shard : shards_) shard->trim();
      ++trims;
    }
    const bool has_more = task_->is_busy();
    if ((may_restart || has_more || has_written) && wants_restart()) {
      if (has_worked && has_more) ++restarts_amid_work;
      restart();
      may_restart = false;
    }
    if (!task_->is_busy()) return;
    require(task_->work(out_));
  }
}

std::string miscount(const runtime::Tally& tally, std::size_t records, std::size_t letters) {
  std::size_t counted_letters = 0;
  for (const runtime::StepCounts& step : tally.steps) {
    if (step.in != step.out + step.filtered + step.dead_letter_count()) {
      return fmt::format("a step has {} in, {} out, {} filtered and {} dead letters", step.in, step.out,
                         step.filtered, step.dead_letter_count());
    }
    counted_letters += step.dead_letter_count();
  }
  if (tally.records == records && counted_letters == letters) return {};
  return fmt::format("{} of {} records and {} of {} dead letters were counted", tally.records, records,
                     counted_letters, letters);
}

}  // namespace weir::pattern_test
