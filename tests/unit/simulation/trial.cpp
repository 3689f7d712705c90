#include "simulation/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::simulation {
namespace {

/// What must agree, by topic and key.
using Digest = std::map<std::string, std::vector<std::string>>;

std::string escaped(const std::optional<std::string>& bytes) {
  if (!bytes) return "null";
  std::string text;
  for (const unsigned char byte : *bytes)
    text += byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:x}", byte);
  return text;
}

std::string member_of(const std::string& letter, std::string_view name) {
  const std::size_t start = letter.find(fmt::format("\"{}\":", name));
  return letter.substr(start, letter.find_first_of(",}", start) - start);
}

/// Places and watermarks, and whether the source's bytes are at hand, depend on how topics are divided.
std::string gist_of(const std::string& letter) {
  return fmt::format("{} {} {} {}", member_of(letter, "stage"), member_of(letter, "query"),
                     member_of(letter, "topic"), member_of(letter, "ts"));
}

enum class Rival : std::uint8_t { memory_transport, same_protocol };

Digest digest_of(const std::vector<Message>& output, const Scenario& scenario, Rival rival) {
  const bool has_whole_letters = rival == Rival::same_protocol;
  // The memory transport takes records as they were written, where a lane merges its inputs by time.
  const bool has_order =
      rival == Rival::same_protocol || scenario.sources.size() == 1 || scenario.disorder_millis == 0;
  Digest digest;
  const auto insert_in_order = [](std::vector<std::string>& lines, const std::string& line) {
    lines.insert(std::ranges::upper_bound(lines, line), line);
  };
  for (const Message& message : output) {
    const auto sink = scenario.sinks.find(message.topic);
    if (sink == scenario.sinks.end()) {
      if (scenario.has_racing_dead_letters && message.value->contains(R"("stage":"key")")) continue;
      insert_in_order(digest[message.topic], has_whole_letters ? *message.value : gist_of(*message.value));
      continue;
    }
    const std::string place = fmt::format("{}, key {}", message.topic, escaped(message.key));
    std::string line = fmt::format("{} @{}", escaped(message.value), message.timestamp);
    if (sink->second == Agreement::final_value) {
      digest[place] = {escaped(message.value)};
      if (!message.value) digest.erase(place);
    } else if (sink->second == Agreement::multiset || !message.key || !has_order) {
      insert_in_order(digest[place], line);
    } else {
      for (const auto& [name, value] : message.headers) line += fmt::format(" {}={}", name, escaped(value));
      digest[place].push_back(std::move(line));
    }
  }
  return digest;
}

std::string compare(Digest expected, Digest actual) {
  for (const auto& [place, lines] : actual) expected.try_emplace(place);
  for (const auto& [place, wanted] : expected) {
    const std::vector<std::string>& found = actual[place];
    if (wanted == found) continue;
    const auto [left, right] = std::ranges::mismatch(wanted, found);
    return fmt::format("{} should have {} records and has {}; number {} should be\n  {}\nand is\n  {}", place,
                       wanted.size(), found.size(), left - wanted.begin() + 1,
                       left == wanted.end() ? "absent" : *left, right == found.end() ? "absent" : *right);
  }
  return "";
}

std::string check_counts(const Result& result, const Workload& workload) {
  for (const runtime::StepCounts& step : result.totals.steps) {
    if (step.in != step.out + step.filtered + step.dead_letter_count())
      return "a step's counts do not add up";
  }
  std::uint64_t records = 0;
  for (const Instalment& instalment : workload.instalments) records += instalment.messages.size();
  if (result.totals.records == records || (result.may_have_lost_counts && result.totals.records < records))
    return "";
  return fmt::format("{} records were counted, of {}", result.totals.records, records);
}

std::string check_state(const Result& result, std::size_t expected) {
  if (result.stored_keys == expected) return "";
  return fmt::format("the changelogs should be left with {} keys and have {}", expected, result.stored_keys);
}

std::string describe(const runtime::Topology& topology, const Workload& workload,
                     const Conditions& conditions) {
  std::string text = "partitions";
  for (runtime::TopicId id = 0; id < topology.topics.size(); ++id) {
    const runtime::Topic& topic = topology.topics[id];
    if (topic.is_read && !topic.is_internal())
      text += fmt::format(" {}={}", topic.name, workload.topics[id].count);
  }
  text += "; runs";
  for (const Instalment& instalment : workload.instalments) {
    const std::string_view ending = instalment.ending == runtime::Ending::close ? "closed" : "left open";
    text +=
        fmt::format(" [{} records, {}]", instalment.messages.size(), instalment.ending ? ending : "stopped");
  }
  return text +
         fmt::format("; workers {}; batches of {}; slices of {}; commits every {} ms; {} bytes of memory",
                     fmt::join(conditions.processes, "+"), conditions.batch_records, conditions.slice_steps,
                     conditions.commit_millis, conditions.memory_bytes);
}

}  // namespace

Conditions draw_conditions(Random& random, Misorder misorder) {
  return {.seed = random.next(),
          .has_faults = true,
          .misorder = misorder,
          .processes = random.among<std::vector<int>>({{1}, {2}, {1, 1}, {2, 1}, {1, 1, 1}}),
          .batch_records = random.among({1, 3, 10, 100}),
          .slice_steps = random.among({1, 5, 2048}),
          .unevenness = random.among({1, 2, 6}),
          .commit_millis = random.among({0, 100, 300, 1000}),
          .memory_bytes = random.among<std::size_t>({1, 4096, Conditions().memory_bytes})};
}

Findings try_seed(const Scenario& scenario, const runtime::Pipeline& pipeline, std::uint64_t seed,
                  Misorder misorder) {
  // Scenarios would otherwise all have the same faults for a seed.
  Random random(Random(seed).next() + runtime::partition_of_key(scenario.name, INT32_MAX));
  const Workload workload = make_workload(scenario, pipeline.topology(), random);
  const Conditions conditions = draw_conditions(random, misorder);
  const std::vector<Message> plain = run_in_memory(pipeline, workload, scenario.depends_on_partitions);
  const Result calm = simulate(pipeline, workload, {.seed = random.next(), .commit_millis = 0});
  const Result disturbed = simulate(pipeline, workload, conditions);

  Findings findings{.setting = describe(pipeline.topology(), workload, conditions),
                    .events = disturbed.events};
  for (const Message& message : plain) ++findings.written[message.topic];
  const auto note = [&](std::string_view subject, const std::string& difference) {
    if (findings.difference.empty() && !difference.empty())
      findings.difference = fmt::format("{}: {}", subject, difference);
  };
  note("the undisturbed run, against the memory transport",
       compare(digest_of(plain, scenario, Rival::memory_transport),
               digest_of(calm.output, scenario, Rival::memory_transport)));
  note("the undisturbed run", check_counts(calm, workload));
  if (scenario.ends_without_state) note("the undisturbed run", check_state(calm, 0));
  note("the disturbed run, against the undisturbed",
       compare(digest_of(calm.output, scenario, Rival::same_protocol),
               digest_of(disturbed.output, scenario, Rival::same_protocol)));
  note("the disturbed run", check_counts(disturbed, workload));
  note("the disturbed run", check_state(disturbed, calm.stored_keys));
  return findings;
}

}  // namespace weir::simulation
