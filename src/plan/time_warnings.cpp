#include "plan/time_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pattern/compile.hpp"
#include "plan/layout.hpp"

namespace weir::plan {
namespace {

bool holds_unmatched_rows(const Query::PlacedNode& placed) {
  const auto* join = std::get_if<operators::StreamJoin>(&placed.node->spec);
  return join != nullptr && !join->is_eager && (join->outer.left || join->outer.right);
}

/// Null unless the node is a pattern's.
const pattern::Program* pattern_of(const Query::PlacedNode& placed) {
  const auto* recognition = std::get_if<operators::Recognition>(&placed.node->spec);
  return recognition == nullptr ? nullptr : recognition->program.get();
}

bool waits_for_time(const Query::PlacedNode& placed, const Query& query) {
  if (orders_rows(placed.node->spec) && query.time.allowed_lateness > 0) return true;
  if (const pattern::Program* program = pattern_of(placed)) return pattern::waits_for_time(*program);
  if (const auto* custom = std::get_if<operators::Custom>(&placed.node->spec)) return custom->is_timed;
  const auto* aggregation = std::get_if<operators::Aggregation>(&placed.node->spec);
  return (aggregation != nullptr && aggregation->windows && aggregation->windows->emits_final) ||
         holds_unmatched_rows(placed);
}

void warn_if_it_may_wait(const Query& query, Plan& plan) {
  const auto waiting = std::ranges::find_if(
      query.nodes, [&](const Query::PlacedNode& placed) { return waits_for_time(placed, query); });
  const Stream& source = plan.streams[query.reads.front().stream];
  if (waiting == query.nodes.end() || query.time.idle_timeout || source.is_sampled) return;
  plan.warnings.push_back(
      {.span = waiting->node->span,
       .message = fmt::format("{} gives some results only as time passes, and time stands still while a live "
                              "input is quiet",
                              query.name),
       .hint = fmt::format("set IDLE_TIMEOUT on {}, such as IDLE_TIMEOUT='10 SECONDS'",
                           spell_name(source.name))});
}

void warn_of_endless_patterns(const Query& query, Plan& plan) {
  // The state of `weir query` ends with its file.
  if (plan.streams[query.reads.front().stream].is_sampled) return;
  for (const Query::PlacedNode& placed : query.nodes) {
    const pattern::Program* program = pattern_of(placed);
    if (program == nullptr || pattern::definition_of(*program).within) continue;
    plan.warnings.push_back(
        {.span = placed.node->span,
         .message = fmt::format(
             "the pattern of {} has no time bound, so a partial match may be kept for ever", query.name),
         // A program's pattern has no place in a script.
         .hint = placed.node->span.end == 0 ? "give it one, as in within(1h)"
                                            : "add WITHIN after it, as in PATTERN (...) WITHIN 1 HOUR"});
  }
}

bool moves_key(const Query& query) {
  const auto on_a_path = [](const Query::Read& read) {
    return std::ranges::any_of(read.paths, &Path::moves_key);
  };
  return std::ranges::any_of(query.reads, on_a_path) ||
         std::ranges::any_of(query.nodes,
                             [](const Query::PlacedNode& placed) { return placed.out.moves_key; });
}

/// Why the script writes the topic out of the order of time, if it does.
std::optional<std::string_view> find_disorder(const std::string& topic, const Plan& plan) {
  std::size_t writers = 0;
  for (const Query& query : plan.queries) {
    const auto writes_it = [&](const ToStream& sink) {
      return plan.streams[sink.stream].topics.front().name == topic;
    };
    if (std::ranges::none_of(query.sinks(), writes_it)) continue;
    if (moves_key(query)) return "was given a new key";
    if (std::ranges::any_of(query.nodes, holds_unmatched_rows))
      return "gets an outer join's unmatched rows only later";
    if (std::ranges::any_of(query.nodes, pattern_of)) return "gets each match only once it is certain";
    if (!query.nodes.empty()) {
      ++writers;
      continue;
    }
    for (const Query::Read& read : query.reads) writers += plan.streams[read.stream].topics.size();
  }
  return writers > 1 ? std::optional<std::string_view>("has several writers") : std::nullopt;
}

void warn_of_disorder(const Query& query, const Stream& stream, Plan& plan) {
  for (const TopicSettings& topic : stream.topics) {
    const std::optional<std::string_view> why = find_disorder(topic.name, plan);
    if (!why) continue;
    plan.warnings.push_back(
        {.span = query.span,
         .message = fmt::format("{} goes by the time of {}, which {}, so its records may be late", query.name,
                                spell_name(stream.name), *why),
         .hint = "watermarks do not travel through sinks: select from a view (CREATE VIEW) instead"});
    return;
  }
}

}  // namespace

void warn_about_time(Plan& plan) {
  for (const Query& query : plan.queries) {
    if (!is_timed(query)) continue;
    warn_of_endless_patterns(query, plan);
    warn_if_it_may_wait(query, plan);
    for (const Query::Read& read : query.reads) {
      if (moves_time(read, query, plan)) warn_of_disorder(query, plan.streams[read.stream], plan);
    }
  }
}

}  // namespace weir::plan
