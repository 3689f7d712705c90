#include "pattern/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>
#include <utility>

#include "pattern/rig.hpp"
#include "simulation/random.hpp"

namespace weir::pattern_test {
namespace {

struct TooManyThreads {};

/// How a run is disturbed.
struct Way {
  std::string_view name;
  /// A restart follows one call in so many. 0 for never.
  std::size_t calls_per_restart = 0;
  std::size_t memory_bytes = Rig::ample_memory;
};

void require_same(const std::string& key, const std::vector<std::string>& expected,
                  const std::vector<std::string>& got) {
  if (expected == got) return;
  constexpr std::ptrdiff_t most_shown = 8;
  const auto [wanted, other] = std::ranges::mismatch(expected, got);
  const auto shown = [&](auto from, auto end) {
    return fmt::format("{}", fmt::join(from, from + std::min(most_shown, end - from), "\n  "));
  };
  throw std::runtime_error(
      fmt::format("after {} equal lines of the key \"{}\", the oracle has\n  {}\nand weir\n  {}",
                  wanted - expected.begin(), key, shown(wanted, expected.end()), shown(other, got.end())));
}

void require_same(LinesByKey expected, LinesByKey got, bool is_ordered) {
  for (const auto& [key, lines] : got) expected.try_emplace(key);
  for (auto& [key, lines] : expected) {
    if (!is_ordered) {
      std::ranges::sort(lines);
      std::ranges::sort(got[key]);
    }
    require_same(key, lines, got[key]);
  }
}

void require_prompt(LinesByKey certain, LinesByKey got) {
  for (auto& [key, lines] : certain) {
    std::ranges::sort(lines);
    std::ranges::sort(got[key]);
    std::vector<std::string> missing;
    std::ranges::set_difference(lines, got[key], std::back_inserter(missing));
    if (!missing.empty())
      throw std::runtime_error("this is certain, but has not come yet: " + missing.front());
  }
}

/// Runs a case in each way, and throws at the first difference.
class Trial {
 public:
  Trial(const Case& test, Findings& findings)
      : test_(test), findings_(findings), select_(select_sql(test)), random_(~test.seed) {}

  void run() {
    const std::size_t often = calls_per_upset();
    const std::size_t sometimes = often + 1 + random_.below(5);
    const std::size_t little = random_.among({1, 2000, 8000, 30'000});

    const runtime::Pipeline in_order = compile("CREATE STREAM o AS " + select_ + ";");
    arrivals_ = test_.events;
    compare(in_order, {.name = "in order"}, !select_.contains("NEXT("));
    compare(in_order, {.name = "in order, with a restart after each row", .calls_per_restart = often});
    compare(in_order, {.name = "in order, in little memory", .memory_bytes = little});
    if (test_.is_partitioned && test_.seed % 2 == 0) feed_downstream("", 0);

    const std::string lateness = fmt::format(", ALLOWED_LATENESS='{} MILLISECONDS'", test_.lateness);
    const runtime::Pipeline waiting = compile("CREATE STREAM o AS " + select_ + ";", lateness);
    shuffle();
    compare(waiting, {.name = "shuffled"});
    compare(waiting, {.name = "shuffled, with restarts, in little memory",
                      .calls_per_restart = sometimes,
                      .memory_bytes = little});
    if (test_.is_partitioned && test_.seed % 2 == 1) feed_downstream(lateness, sometimes);
  }

  std::string_view way_name = "compiling";

 private:
  /// After a restart or a trim a key's stored rows are matched again, so a long input gets about a dozen.
  [[nodiscard]] std::size_t calls_per_upset() const {
    return test_.events.size() > 50 ? test_.events.size() / 12 : 1;
  }

  /// No row is late, and rows of one time that meet in a partition keep their order.
  void shuffle() {
    std::map<std::int64_t, std::int64_t> arrival_by_id;
    std::map<std::pair<std::string, std::int64_t>, std::int64_t> last_of_tie;
    for (const Event& event : test_.events) {
      std::int64_t& arrival = last_of_tie[{key_of(event), event.time}];
      arrival = std::max(arrival, event.time + random_.between(0, static_cast<int>(test_.lateness)));
      arrival_by_id[event.id] = arrival;
    }
    std::ranges::sort(arrivals_, {},
                      [&](const Event& event) { return std::pair(arrival_by_id[event.id], event.id); });
  }

  [[nodiscard]] std::string key_of(const Event& event) const { return test_.is_partitioned ? event.key : ""; }

  void feed(Rig& rig, const Way& way) {
    way_name = way.name;
    rig.wants_trim = [this] { return random_.one_in(calls_per_upset()); };
    rig.wants_restart = [this, &way] {
      return way.calls_per_restart > 0 && random_.one_in(way.calls_per_restart);
    };
    for (const Event& event : arrivals_) {
      rig.feed(event.key, event.time, event.id,
               fmt::format(R"({{"id":{},"x":{},"y":{}}})", event.id, json_of(event.x), json_of(event.y)));
    }
    // Much may fall due at the close, and it comes in steps.
    if (way.calls_per_restart > 0) rig.wants_restart = [] { return true; };
  }

  void note(const Written& written, LinesByKey& got) const {
    if (!written.is_letter) {
      got[std::string(written.key)].push_back(result_line(written.time, written.id, written.value));
      return;
    }
    if (written.member("error").contains("threads")) throw TooManyThreads();
    const auto event = std::ranges::find(test_.events, written.id, &Event::id);
    if (event == test_.events.end() || written.member("offset") != std::to_string(written.id))
      throw std::runtime_error(fmt::format("this dead letter is of no row: {}", written.value));
    got[key_of(*event)].push_back(letter_line(written.member("stage"), written.id));
  }

  void compare(const runtime::Pipeline& pipeline, const Way& way, bool must_be_prompt = false) {
    const Expectation& expected = findings_.expected;
    LinesByKey got;
    Rig rig(pipeline, [&](const Written& written) { note(written, got); }, way.memory_bytes);
    feed(rig, way);
    const LinesByKey before_close = must_be_prompt ? got : LinesByKey();
    rig.close();
    require_same(expected.lines, got, expected.is_ordered);
    if (must_be_prompt) require_prompt(expected.certain, before_close);
    require_tidy(pipeline, rig);
  }

  /// What reads the results must get each, and none of them late.
  void feed_downstream(const std::string& properties, std::size_t calls_per_restart) {
    const bool counts = random_.one_in(2);
    const Way way{.name = counts ? "with a windowed count downstream" : "with a second pattern downstream",
                  .calls_per_restart = calls_per_restart};
    way_name = way.name;
    const runtime::Pipeline pipeline = compile(
        "CREATE VIEW v AS " + select_ + ";\n" +
            (counts ? "CREATE TABLE o AS SELECT k, COUNT(*) AS n FROM v WINDOW TUMBLING (SIZE 1 MILLISECOND, "
                      "GRACE PERIOD 0 MILLISECONDS) GROUP BY k EMIT FINAL;"
                    : "CREATE STREAM o AS SELECT * FROM v MATCH_RECOGNIZE (PARTITION BY k MEASURES COUNT(*) "
                      "AS n "
                      "PATTERN (r r?) WITHIN 3 MILLISECONDS);"),
        properties);
    int results = 0;
    Rig rig(pipeline, [&](const Written& written) {
      if (!written.is_letter) {
        results += std::stoi(std::string(written.member("N")));
      } else if (written.member("stage") != "pattern") {
        throw std::runtime_error(std::string(written.value));
      }
    });
    feed(rig, way);
    rig.close();
    if (results != findings_.expected.results)
      throw std::runtime_error(fmt::format("{} of {} results arrived", results, findings_.expected.results));
    require_tidy(pipeline, rig);
  }

  void require_tidy(const runtime::Pipeline& pipeline, Rig& rig) {
    findings_.trims += rig.trims;
    findings_.restarts_amid_work += rig.restarts_amid_work;
    const std::string wrong = miscount(rig.tally(), test_.events.size(), findings_.expected.letters);
    if (!wrong.empty()) throw std::runtime_error(wrong);
    if (!remembers_every_key(pipeline)) {
      if (rig.stored_entries() > 0) throw std::runtime_error("state is left after the end of time");
    } else if (!select_.contains("PREV(") && !select_.contains("MATCH_NUMBER") && !select_.contains('^')) {
      throw std::runtime_error("every key is remembered, for no reason");
    }
  }

  const Case& test_;
  Findings& findings_;
  std::string select_;
  simulation::Random random_;
  std::vector<Event> arrivals_;
};

}  // namespace

Findings try_case(const Case& test) {
  using enum Findings::Outcome;
  std::optional<Expectation> expected = expectation_of(test);
  if (!expected) return {.outcome = too_hard};
  Findings findings{.expected = std::move(*expected)};
  Trial trial(test, findings);
  try {
    trial.run();
  } catch (const TooManyThreads&) {
    findings.outcome = too_hard;
  } catch (const ScriptError& error) {
    const bool is_right = std::string_view(error.what()).starts_with("skipping to") &&
                          test.skip >= Skip::to_first && findings.expected.matches == 0;
    findings.outcome = is_right ? rightly_refused : wrongly_refused;
    findings.difference = fmt::format("{}: {}", trial.way_name, error.what());
  } catch (const std::exception& error) {
    findings.outcome = differed;
    findings.difference = fmt::format("{}: {}", trial.way_name, error.what());
  }
  return findings;
}

}  // namespace weir::pattern_test
