#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "simulation/trial.hpp"

namespace weir::simulation {
namespace {

/// For each script. So many bring about every event.
constexpr std::uint64_t least_seeds = 2;
#ifdef __SANITIZE_ADDRESS__
constexpr std::uint64_t default_seeds = least_seeds;
#else
constexpr std::uint64_t default_seeds = 20;
#endif

std::optional<std::string> setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

runtime::Pipeline compile(const Scenario& scenario) {
  return runtime::Pipeline::compile({.name = scenario.name, .text = scenario.script()}, {.group = "app"});
}

/// Expects no difference. Adds what happened to `sum`.
void check_seed(const Scenario& scenario, const runtime::Pipeline& pipeline, std::uint64_t seed,
                Findings& sum) {
  const std::string repeat =
      fmt::format("WEIR_SIMULATION_SCRIPT={} WEIR_SIMULATION_SEED={}", scenario.name, seed);
  // A sanitizer ends the program without a word from the test.
  if (setting("WEIR_SIMULATION_SEEDS")) fmt::print(stderr, "{}\n", repeat);
  try {
    const Findings findings = try_seed(scenario, pipeline, seed, Misorder::none);
    if (!findings.difference.empty())
      ADD_FAILURE() << repeat << '\n' << findings.setting << '\n' << findings.difference;
    for (std::size_t i = 0; i < sum.events.size(); ++i) sum.events[i] += findings.events[i];
    for (const auto& [topic, count] : findings.written) sum.written[topic] += count;
  } catch (const std::exception& error) {
    ADD_FAILURE() << repeat << '\n' << error.what();
  }
}

TEST(Simulation, ResultsEqualThoseOfTheUndisturbedRun) {
  const std::optional<std::string> only_script = setting("WEIR_SIMULATION_SCRIPT");
  const std::optional<std::string> only_seed = setting("WEIR_SIMULATION_SEED");
  const std::optional<std::string> seeds = setting("WEIR_SIMULATION_SEEDS");
  const std::uint64_t first = only_seed ? std::stoull(*only_seed) : 1;
  const std::uint64_t count = seeds ? std::stoull(*seeds) : (only_seed ? 1 : default_seeds);

  Findings sum;
  for (const Scenario& scenario : scenarios()) {
    if (only_script && *only_script != scenario.name) continue;
    const runtime::Pipeline pipeline = compile(scenario);
    sum.written.clear();
    for (std::uint64_t seed = first; seed < first + count; ++seed) check_seed(scenario, pipeline, seed, sum);
    if (count < least_seeds) continue;
    EXPECT_EQ(sum.written.size(), scenario.sinks.size() + 1)
        << scenario.name << " should write to each of its sinks, and dead letters";
  }
  EXPECT_NE(sum.events, EventCounts{}) << "no script was run";
  if (only_script || count < least_seeds) return;
  for (std::size_t i = 0; i < sum.events.size(); ++i)
    EXPECT_GT(sum.events[i], 0) << "no seed brought about: " << event_traits[i].name;
}

/// Looks for a seed whose output is wrong with the mistake, and right without it.
void expect_to_be_caught(Misorder misorder) {
  constexpr std::uint64_t most_seeds = 30;
  const Scenario& scenario = scenarios().front();
  const runtime::Pipeline pipeline = compile(scenario);
  for (std::uint64_t seed = 1; seed <= most_seeds; ++seed) {
    const Findings findings = try_seed(scenario, pipeline, seed, misorder);
    if (!findings.difference.starts_with("the disturbed run, against the undisturbed")) continue;
    EXPECT_EQ(try_seed(scenario, pipeline, seed, Misorder::none).difference, "");
    return;
  }
  ADD_FAILURE() << "no seed shows the mistake";
}

TEST(Simulation, FailsIfStateIsSavedBeforeTheCommit) {
  expect_to_be_caught(Misorder::state_saved_before_commit);
}

TEST(Simulation, FailsIfOffsetsAreCommittedBeforeTheOutput) {
  expect_to_be_caught(Misorder::offsets_committed_before_output);
}

TEST(Simulation, FailsIfTheChangelogIsOutsideTheTransaction) {
  expect_to_be_caught(Misorder::changelog_outside_transaction);
}

}  // namespace
}  // namespace weir::simulation
