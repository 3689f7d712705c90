#include "plan/stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "plan/layout.hpp"
#include "plan/time_warnings.hpp"

namespace weir::plan {
namespace {

/// One intake for each topic that is read, in the order of declaration.
class Grouping {
 public:
  explicit Grouping(Plan& plan) {
    std::vector<std::vector<Intake::Use>> uses_of(plan.streams.size());
    std::set<std::size_t> written;
    for (std::size_t query = 0; query < plan.queries.size(); ++query) {
      const std::vector<Query::Read>& reads = plan.queries[query].reads;
      for (std::size_t read = 0; read < reads.size(); ++read)
        uses_of[reads[read].stream].push_back({.query = query, .read = read});
      for (const ToStream& sink : plan.queries[query].sinks()) written.insert(sink.stream);
    }
    for (const Literals& literals : plan.literals) written.insert(literals.stream);
    if (!plan.literals.empty()) intake_of(std::string(literals_topic));
    std::set<std::string> printed;
    for (const Print& print : plan.prints) printed.insert(print.topic.name);

    for (std::size_t index = 0; index < plan.streams.size(); ++index) {
      const Stream& stream = plan.streams[index];
      // A stream of an event type claims its records, whether or not a query wants them.
      const bool stands_alone = stream.has_rules() || (stream.event_types && !written.contains(index));
      // The tasks of a GLOBAL table only count its records, and dead-letter the bad ones.
      const bool is_copied = std::ranges::contains(plan.global_copies, index, &GlobalCopy::stream);
      if (!uses_of[index].empty() || is_copied || (stands_alone && !stream.is_dropped)) {
        for (const TopicSettings& topic : stream.topics)
          intake_of(topic.name).readers.push_back({.stream = index, .uses = uses_of[index]});
      } else if (!stream.is_dropped && !written.contains(index) &&
                 !printed.contains(stream.topics.front().name)) {
        plan.warnings.push_back({.span = stream.span,
                                 .message = "nothing reads " + spell_name(stream.name),
                                 .hint = "select from it, or remove it"});
      }
    }
    for (std::size_t print = 0; print < plan.prints.size(); ++print) {
      intake_of(plan.prints[print].topic.name).prints.push_back(print);
    }
  }

  [[nodiscard]] const std::vector<Intake>& intakes() const { return intakes_; }

  [[nodiscard]] std::optional<std::size_t> reader_of(const std::string& topic) const {
    const auto found = positions_.find(topic);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  Intake& intake_of(const std::string& topic) {
    const auto [entry, is_new] = positions_.emplace(topic, intakes_.size());
    if (is_new) intakes_.push_back({.topic = topic});
    return intakes_[entry->second];
  }

  std::vector<Intake> intakes_;
  std::map<std::string, std::size_t> positions_;
};

/// An intake that writes to the topic of another.
struct Feed {
  std::size_t writer;
  const TopicSettings* topic;
};

Span place_of(const Plan& plan, const Intake& intake) {
  return intake.readers.empty() ? Span() : plan.streams[intake.readers.front().stream].topics.front().span;
}

/// Every intake that still waits is fed by another that waits, so walking upstream ends in a loop.
ScriptError loop_error(const Plan& plan, const Grouping& grouping,
                       const std::vector<std::vector<Feed>>& feeds,
                       const std::vector<std::size_t>& waiting_for) {
  const auto waits = [&](std::size_t intake) { return waiting_for[intake] > 0; };
  std::size_t intake = 0;
  while (!waits(intake)) ++intake;
  const auto upstream = [&] { return *std::ranges::find_if(feeds[intake], waits, &Feed::writer); };
  for (std::size_t step = 0; step < feeds.size(); ++step) intake = upstream().writer;

  const TopicSettings& topic = *upstream().topic;
  const bool is_default = topic.span.end == 0;
  return {
      is_default ? place_of(plan, grouping.intakes()[intake]) : topic.span,
      fmt::format("the topic {} would feed itself, and records would go round for ever", quote(topic.name)),
      is_default ? "it takes this script's dead letters: give this stream a DEAD_LETTER_TOPIC of its own"
                 : "write to a topic that is not upstream of this statement"};
}

}  // namespace

void cut_into_stages(Plan& plan) {
  lay_out_queries(plan);
  warn_about_time(plan);
  const Grouping grouping(plan);
  const std::vector<Intake>& intakes = grouping.intakes();
  std::vector<std::vector<Feed>> feeds(intakes.size());
  std::vector<std::vector<std::size_t>> fed_by_it(intakes.size());
  std::vector<std::size_t> waiting_for(intakes.size());
  for (std::size_t writer = 0; writer < intakes.size(); ++writer) {
    for (const TopicSettings* topic : plan.topics_written_by(intakes[writer])) {
      const std::optional<std::size_t> reader = grouping.reader_of(topic->name);
      if (!reader) continue;
      feeds[*reader].push_back({.writer = writer, .topic = topic});
      fed_by_it[writer].push_back(*reader);
      ++waiting_for[*reader];
    }
  }

  std::set<std::size_t> ready;
  for (std::size_t intake = 0; intake < intakes.size(); ++intake) {
    if (waiting_for[intake] == 0) ready.insert(intake);
  }
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value();
    plan.intakes.push_back(intakes[next]);
    for (const std::size_t reader : fed_by_it[next]) {
      if (--waiting_for[reader] == 0) ready.insert(reader);
    }
  }
  if (plan.intakes.size() < intakes.size()) throw loop_error(plan, grouping, feeds, waiting_for);
}

}  // namespace weir::plan
