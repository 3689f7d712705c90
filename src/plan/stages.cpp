#include "plan/stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace weir::plan {
namespace {

/// One stage for each topic that is read, in the order of declaration.
class Grouping {
 public:
  explicit Grouping(Plan& plan) {
    std::vector<std::vector<std::size_t>> queries_of(plan.streams.size());
    std::set<std::size_t> written;
    for (std::size_t query = 0; query < plan.queries.size(); ++query) {
      queries_of[plan.queries[query].source].push_back(query);
      if (const auto* sink = std::get_if<ToStream>(&plan.queries[query].target)) written.insert(sink->stream);
    }
    for (const Literals& literals : plan.literals) written.insert(literals.stream);
    if (!plan.literals.empty()) stage_of(std::string(literals_topic));
    std::set<std::string> printed;
    for (const Print& print : plan.prints) printed.insert(print.topic.name);

    for (std::size_t index = 0; index < plan.streams.size(); ++index) {
      const Stream& stream = plan.streams[index];
      // A stream of an event type claims its records, whether or not a query wants them.
      const bool stands_alone = stream.has_rules() || (stream.event_types && !written.contains(index));
      if (!queries_of[index].empty() || (stands_alone && !stream.is_dropped)) {
        for (const TopicSettings& topic : stream.topics)
          stage_of(topic.name).readers.push_back({.stream = index, .queries = queries_of[index]});
      } else if (!stream.is_dropped && !written.contains(index) &&
                 !printed.contains(stream.topics.front().name)) {
        plan.warnings.push_back({.span = stream.span,
                                 .message = "nothing reads " + spell_name(stream.name),
                                 .hint = "select from it, or remove it"});
      }
    }
    for (std::size_t print = 0; print < plan.prints.size(); ++print) {
      stage_of(plan.prints[print].topic.name).prints.push_back(print);
    }
  }

  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }

  [[nodiscard]] std::optional<std::size_t> reader_of(const std::string& topic) const {
    const auto found = positions_.find(topic);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  Stage& stage_of(const std::string& topic) {
    const auto [entry, is_new] = positions_.emplace(topic, stages_.size());
    if (is_new) stages_.push_back({.topic = topic});
    return stages_[entry->second];
  }

  std::vector<Stage> stages_;
  std::map<std::string, std::size_t> positions_;
};

/// A stage that writes to the topic of another.
struct Feed {
  std::size_t writer;
  const TopicSettings* topic;
};

Span place_of(const Plan& plan, const Stage& stage) {
  return stage.readers.empty() ? Span() : plan.streams[stage.readers.front().stream].topics.front().span;
}

/// Every stage that still waits is fed by another that waits, so walking upstream ends in a loop.
ScriptError loop_error(const Plan& plan, const Grouping& grouping,
                       const std::vector<std::vector<Feed>>& feeds,
                       const std::vector<std::size_t>& waiting_for) {
  const auto waits = [&](std::size_t stage) { return waiting_for[stage] > 0; };
  std::size_t stage = 0;
  while (!waits(stage)) ++stage;
  const auto upstream = [&] { return *std::ranges::find_if(feeds[stage], waits, &Feed::writer); };
  for (std::size_t step = 0; step < feeds.size(); ++step) stage = upstream().writer;

  const TopicSettings& topic = *upstream().topic;
  const bool is_default = topic.span.end == 0;
  return {
      is_default ? place_of(plan, grouping.stages()[stage]) : topic.span,
      fmt::format("the topic {} would feed itself, and records would go round for ever", quote(topic.name)),
      is_default ? "it takes this script's dead letters: give this stream a DEAD_LETTER_TOPIC of its own"
                 : "write to a topic that is not upstream of this statement"};
}

}  // namespace

void cut_into_stages(Plan& plan) {
  const Grouping grouping(plan);
  const std::vector<Stage>& stages = grouping.stages();
  std::vector<std::vector<Feed>> feeds(stages.size());
  std::vector<std::vector<std::size_t>> fed_by_it(stages.size());
  std::vector<std::size_t> waiting_for(stages.size());
  for (std::size_t writer = 0; writer < stages.size(); ++writer) {
    for (const TopicSettings* topic : plan.topics_written_by(stages[writer])) {
      const std::optional<std::size_t> reader = grouping.reader_of(topic->name);
      if (!reader) continue;
      feeds[*reader].push_back({.writer = writer, .topic = topic});
      fed_by_it[writer].push_back(*reader);
      ++waiting_for[*reader];
    }
  }

  std::set<std::size_t> ready;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    if (waiting_for[stage] == 0) ready.insert(stage);
  }
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value();
    plan.stages.push_back(stages[next]);
    for (const std::size_t reader : fed_by_it[next]) {
      if (--waiting_for[reader] == 0) ready.insert(reader);
    }
  }
  if (plan.stages.size() < stages.size()) throw loop_error(plan, grouping, feeds, waiting_for);
}

}  // namespace weir::plan
