#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "runtime/driver.hpp"
#include "state/layout.hpp"
#include "state/storage.hpp"

namespace weir::testing {
namespace {

constexpr int lateness = 6;
#ifdef __SANITIZE_ADDRESS__
constexpr unsigned seeds = 50;
#else
constexpr unsigned seeds = 1000;
#endif

std::string script_of(const std::string& select, int allowed_lateness = lateness) {
  return fmt::format(
      "CREATE STREAM s (k STRING KEY, id INT, g INT, v INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON', "
      "ALLOWED_LATENESS='{} MILLISECONDS'); CREATE STREAM r AS {};",
      allowed_lateness, select);
}

struct Event {
  std::int64_t time = 0;
  std::string k = "a";
  int id = 0;
  int g = 0;
  std::optional<int> v;
};

std::string json_of(std::optional<int> number) { return number ? std::to_string(*number) : "null"; }

/// One task, whose state survives only through its changelogs.
class Rig {
 public:
  explicit Rig(const std::string& sql) : pipeline_(compile(sql)) {
    const std::size_t topics = pipeline_.topology().topics.size();
    wiring_.topics.resize(topics);
    wiring_.placement = pipeline_.place(std::vector(topics, runtime::Partitioning{.count = 1}));
    logs_.resize(stage().changelogs.size());
    start();
  }

  void feed(const Event& event) {
    const std::string value =
        fmt::format(R"({{"id":{},"g":{},"v":{}}})", event.id, event.g, json_of(event.v));
    EXPECT_TRUE(task_->process(stage().inputs.front(),
                               {.topic = "in", .timestamp = event.time, .key = event.k, .value = value},
                               out_));
    drain();
  }

  /// Gives the number of changelog records.
  std::size_t commit() {
    task_->write_down();
    std::size_t records = 0;
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      shards_[i]->log_changes([&](std::string_view key, Bytes value) {
        ++records;
        logs_[i].erase(std::string(key));
        if (value) logs_[i].emplace(key, *value);
      });
      shards_[i]->save({});
    }
    return records;
  }

  void restart() {
    commit();
    task_.reset();
    shards_.clear();
    start();
  }

  void close() {
    task_->finish(stage().inputs.front(), runtime::Ending::close);
    drain();
  }

  /// But for the watermark and the like, whose keys begin with the three highest bytes.
  std::size_t stored_entries() {
    commit();
    std::size_t count = 0;
    for (const auto& log : logs_) {
      for (const auto& [key, value] : log)
        count += static_cast<unsigned char>(state::parse_address(key)->key.front()) < 0xfd ? 1 : 0;
    }
    return count;
  }

  Lines results;
  Lines letters;

 private:
  [[nodiscard]] const runtime::Stage& stage() const { return wiring_.placement.stages.front(); }

  void start() {
    std::vector<state::Shard*> shards;
    shards.reserve(logs_.size());
    for (const auto& log : logs_) {
      shards.push_back(shards_.emplace_back(storage_->open_scratch()).get());
      for (const auto& [key, value] : log) shards.back()->restore(key, value);
      shards.back()->save({});
    }
    task_ = pipeline_.make_task(0, 0, wiring_, shards);
    drain();
  }

  void drain() {
    while (task_->is_busy()) EXPECT_TRUE(task_->work(out_));
    for (const runtime::OutputRecord& record : out_.records) {
      (pipeline_.topology().topics[record.topic].is_sink ? results : letters)
          .push_back(fmt::format("{} @{} {}", record.key.value_or(""), *record.timestamp, *record.value));
    }
    out_.clear();
  }

  runtime::Pipeline pipeline_;
  runtime::Wiring wiring_;
  std::unique_ptr<state::Storage> storage_ = state::open_in_memory(state::make_memory_disk(), 1 << 26);
  std::vector<std::map<std::string, std::string>> logs_;
  std::vector<std::unique_ptr<state::Shard>> shards_;
  std::unique_ptr<runtime::Task> task_;
  runtime::Output out_;
};

/// A call, as SQL and as a plain computation over all the rows.
struct Call {
  enum class Function : std::uint8_t {
    count,
    sum,
    max,
    min,
    list,
    first,
    last,
    row_number,
    lag,
    lag_of_values
  };
  enum class Frame : std::uint8_t { range, session, tumbling, rows, unbounded };

  Function function = Function::count;
  Frame frame = Frame::range;
  int length = 0;
  /// "k", "g" or none.
  std::string key;
  bool excludes = false;
  int distance = 1;

  [[nodiscard]] bool is_subquery() const { return frame == Frame::session || frame == Frame::tumbling; }

  [[nodiscard]] std::string sql() const {
    const Lines calls = {"COUNT(v)",
                         "SUM(v)",
                         "MAX(v)",
                         "MIN(v)",
                         "COLLECT_LIST(v)",
                         "FIRST_VALUE(v)",
                         "LAST_VALUE(v) IGNORE NULLS",
                         "ROW_NUMBER()",
                         fmt::format("LAG(v, {}, -1)", distance),
                         fmt::format("LAG(v, {}) IGNORE NULLS", distance)};
    const std::string& call = calls[static_cast<std::size_t>(function)];
    if (is_subquery()) {
      return fmt::format("(SELECT {} FROM s i WINDOW {}{} MILLISECONDS){})", call,
                         frame == Frame::session ? "SESSION (" : "TUMBLING (SIZE ", length,
                         key.empty() ? "" : fmt::format(" WHERE i.{0} = s.{0}", key));
    }
    std::string bound = "ROWS UNBOUNDED";
    if (frame == Frame::rows) bound = fmt::format("ROWS {}", length);
    if (frame == Frame::range) bound = fmt::format("RANGE {} MILLISECONDS", length);
    return fmt::format("{} OVER ({} ORDER BY ROWTIME {} PRECEDING{})", call,
                       key.empty() ? "" : "PARTITION BY " + key, bound,
                       excludes ? " EXCLUDE CURRENT ROW" : "");
  }

  /// The values of the frame before the last of the rows, oldest first.
  [[nodiscard]] std::vector<std::optional<int>> earlier_values(std::span<const Event> rows) const {
    const Event& row = rows.back();
    std::vector<std::optional<int>> values;
    std::int64_t next_time = row.time;
    for (std::size_t i = rows.size() - 1; i-- > 0;) {
      const Event& other = rows[i];
      if ((key == "k" && other.k != row.k) || (key == "g" && other.g != row.g)) continue;
      if ((frame == Frame::rows && std::ssize(values) == length) ||
          (frame == Frame::range && row.time - other.time > length) ||
          (frame == Frame::session && next_time - other.time > length) ||
          (frame == Frame::tumbling && other.time / length != row.time / length))
        break;
      values.insert(values.begin(), other.v);
      next_time = other.time;
    }
    return values;
  }

  [[nodiscard]] std::string result(std::span<const Event> rows) const {
    std::vector<std::optional<int>> all = earlier_values(rows);
    if (!excludes && function < Function::lag) all.push_back(rows.back().v);
    std::vector<int> known;
    Lines texts;
    for (const std::optional<int> value : all) {
      if (value) known.push_back(*value);
      texts.push_back(json_of(value));
    }
    const auto back = static_cast<std::size_t>(distance);
    switch (function) {
      case Function::count: return std::to_string(known.size());
      case Function::row_number: return std::to_string(all.size());
      case Function::list: return fmt::format("[{}]", fmt::join(texts, ","));
      case Function::first: return all.empty() ? "null" : texts.front();
      case Function::lag: return all.size() < back ? "-1" : texts[all.size() - back];
      case Function::lag_of_values: return known.size() < back ? "null" : json_of(known[known.size() - back]);
      default: break;
    }
    if (known.empty()) return "null";
    if (function == Function::sum) return json_of(std::accumulate(known.begin(), known.end(), 0));
    if (function == Function::last) return json_of(known.back());
    return json_of(function == Function::max ? std::ranges::max(known) : std::ranges::min(known));
  }
};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int below(int bound) { return static_cast<int>(engine_() % static_cast<unsigned>(bound)); }

 private:
  std::mt19937 engine_;
};

Call random_call(Dice& dice, bool expires) {
  Call call{.frame = static_cast<Call::Frame>(dice.below(expires ? 3 : 5)),
            .length = dice.below(dice.below(2) == 0 ? 6 : 70),
            .key = Lines{"", "k", "g"}[static_cast<std::size_t>(dice.below(3))],
            .distance = 1 + dice.below(3)};
  call.function = static_cast<Call::Function>(dice.below(call.is_subquery() ? 5 : 10));
  call.excludes = call.is_subquery() || (call.function != Call::Function::row_number && dice.below(2) == 0);
  if (call.is_subquery()) ++call.length;
  return call;
}

/// In the order of their arrival.
std::vector<Event> random_events(Dice& dice) {
  std::multimap<std::int64_t, Event> by_arrival;
  std::int64_t time = 0;
  for (int id = 0, count = 1 + dice.below(120); id < count; ++id) {
    time += dice.below(dice.below(15) == 0 ? 80 : 3);
    Event event{.time = time, .k = dice.below(3) == 0 ? "a" : "b", .id = id, .g = dice.below(3)};
    if (dice.below(5) > 0) event.v = dice.below(100) - 20;
    by_arrival.emplace(time + dice.below(lateness + 1), event);
  }
  std::vector<Event> events;
  events.reserve(by_arrival.size());
  for (const auto& [arrival, event] : by_arrival) events.push_back(event);
  return events;
}

Lines expected_of(const std::vector<Call>& calls, std::vector<Event> events) {
  std::ranges::stable_sort(events, {}, &Event::time);
  Lines lines;
  for (std::size_t i = 0; i < events.size(); ++i) {
    std::string line = fmt::format(R"({} @{} {{"ID":{})", events[i].k, events[i].time, events[i].id);
    for (std::size_t c = 0; c < calls.size(); ++c)
      line += fmt::format(R"(,"C{}":{})", c, calls[c].result(std::span(events).first(i + 1)));
    lines.push_back(line + "}");
  }
  return lines;
}

TEST(LookBack, AgreesWithAPlainComputationThroughDisorderAndRestarts) {
  for (unsigned seed = 0; seed < seeds && !HasFailure(); ++seed) {
    Dice dice(seed);
    const bool expires = dice.below(2) == 0;
    std::vector<Call> calls;
    std::string select = "SELECT k, id";
    for (int c = 0, count = 1 + dice.below(4); c < count; ++c)
      select += fmt::format(", {} AS c{}", calls.emplace_back(random_call(dice, expires)).sql(), c);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, select));

    const std::vector<Event> events = random_events(dice);
    const int restart_odds = dice.below(4) == 0 ? 1 : 25;
    Rig rig(script_of(select + " FROM s"));
    for (const Event& event : events) {
      rig.feed(event);
      if (dice.below(restart_odds) == 0) rig.restart();
    }
    rig.close();
    EXPECT_EQ(rig.results, expected_of(calls, events));
    EXPECT_EQ(rig.letters, Lines());
    if (expires) {
      EXPECT_EQ(rig.stored_entries(), 0U);
    }
  }
}

TEST(LookBack, AKeyKeepsNothingOnceItsRowsAreOutOfRange) {
  Rig rig(script_of("SELECT k, MAX(v) OVER (PARTITION BY k RANGE 1 SECOND PRECEDING) AS m FROM s WHERE g = 0",
                    0));
  for (int i = 0; i < 600; ++i) rig.feed({.time = i, .k = std::to_string(i % 50), .v = i});
  rig.feed({.time = 1599, .g = 1});
  EXPECT_GT(rig.stored_entries(), 0U);
  rig.feed({.time = 1600, .g = 1});
  EXPECT_EQ(rig.stored_entries(), 0U);
}

TEST(LookBack, ARowChangesOnlyAFewEntriesHoweverLongTheFrameIs) {
  for (const std::string frame : {"ROWS 1000", "RANGE 1 SECOND"}) {
    Rig rig(script_of("SELECT k, MIN(v) OVER (PARTITION BY k " + frame + " PRECEDING) AS m FROM s", 0));
    constexpr int rows = 3500;
    std::size_t most = 0;
    std::size_t total = 0;
    for (int i = 0; i < rows; ++i) {
      rig.feed({.time = i, .v = i});
      const std::size_t records = rig.commit();
      most = std::max(most, records);
      total += records;
    }
    EXPECT_EQ(rig.results.back(), R"(a @3499 {"M":2499})");
    EXPECT_LE(most, 25U);
    EXPECT_LE(total, 7U * rows);
    EXPECT_LE(rig.stored_entries(), 1025U);
  }
}

TEST(LookBack, RowsMoveOnceForEachOtherKeyAndBackForTheirOwn) {
  const auto stages = [](const std::string& sql) {
    const runtime::Pipeline pipeline = compile(sql);
    const std::size_t topics = pipeline.topology().topics.size();
    return pipeline.place(std::vector(topics, runtime::Partitioning{.count = 4})).stages.size();
  };
  EXPECT_EQ(stages(script_of("SELECT k, LAG(v) OVER (PARTITION BY s.k) FROM s")), 1U);
  EXPECT_EQ(stages(script_of("SELECT k, LAG(v) OVER () FROM s")), 2U);
  EXPECT_EQ(stages(script_of("SELECT k, LAG(v) OVER (PARTITION BY g, id), LAG(v) OVER (PARTITION BY k), "
                             "SUM(v) OVER (PARTITION BY id, g ROWS 5 PRECEDING) FROM s")),
            2U);
  const auto grouped = [](const std::string& key) {
    return script_of("SELECT * FROM s") + "CREATE TABLE t AS SELECT k, SUM(p) FROM (SELECT k, LAG(v) OVER " +
           "(PARTITION BY " + key + ") AS p FROM s) GROUP BY k;";
  };
  EXPECT_EQ(stages(grouped("k")), 1U);
  EXPECT_EQ(stages(grouped("g")), 3U);
}

TEST(LookBack, OnlyWhatIsStoredChangesTheSignature) {
  const auto of = [](const std::string& select) {
    return compile(script_of(select)).topology().stateful_queries.front().signature;
  };
  const std::string first =
      of("SELECT k, SUM(v) OVER (PARTITION BY g RANGE 1 MINUTE PRECEDING), LAG(v) OVER (PARTITION BY id) "
         "FROM s");
  EXPECT_EQ(first,
            of("select K, id, lag(x.v) over (partition by id order by rowtime) + 1 FROM s x WHERE v > 1 "
               "QUALIFY sum(V) OVER (PARTITION BY x.g RANGE INTERVAL '60' SECOND PRECEDING) > 0"));
  for (const std::string other : {"MAX(v) OVER (PARTITION BY g RANGE 1 MINUTE PRECEDING)",
                                  "SUM(g) OVER (PARTITION BY g RANGE 1 MINUTE PRECEDING)",
                                  "SUM(v) OVER (PARTITION BY v RANGE 1 MINUTE PRECEDING)",
                                  "SUM(v) OVER (PARTITION BY g RANGE 1 HOUR PRECEDING)",
                                  "SUM(v) OVER (PARTITION BY g ROWS 60000 PRECEDING)"})
    EXPECT_NE(first, of("SELECT k, " + other + ", LAG(v) OVER (PARTITION BY id) FROM s")) << other;
}

}  // namespace
}  // namespace weir::testing
