// Each kind of state, as a release stored it, must serve this build. A folder of stored/ has a release's
// signatures and changelogs after the first part of the input. docs/development.md says how to add one.
#define WEIR_INSIDE_LIBRARY

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "library/compile.hpp"
#include "runtime/local_state.hpp"
#include "state/storage.hpp"
#include "weir/app.hpp"

namespace weir::library {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;
using std::string;

// The recordings are of this input and these programs, so add to them and change none.

constexpr int first_part = 30;
constexpr int all_records = 48;

struct Reading {
  string g;
  std::int64_t v = 0;
};
WEIR_FIELDS(Reading, g, v)

struct Totals {
  std::int64_t count = 0;
  double halves = 0;
};
WEIR_FIELDS(Totals, count, halves)

Totals added(Totals totals, std::int64_t v) {
  return {totals.count + 1, totals.halves + (static_cast<double>(v) / 2)};
}

struct Program {
  string name;
  std::function<void(v1::App&)> build;
};

Program script(string name, const string& query) {
  return {std::move(name), [query](v1::App& app) {
            app.aggregate_function(
                "totals", Totals(), [](Totals totals, std::int64_t v) { return added(totals, v); },
                [](Totals a, Totals b) { return Totals{a.count + b.count, a.halves + b.halves}; });
            app.sql(R"(
    CREATE STREAM a (k STRING KEY, g STRING, v BIGINT) WITH (KAFKA_TOPIC='a', VALUE_FORMAT='JSON', ALLOWED_LATENESS='300 MILLISECONDS');
    CREATE STREAM b (k STRING KEY, g STRING, v BIGINT) WITH (KAFKA_TOPIC='b', VALUE_FORMAT='JSON', ALLOWED_LATENESS='300 MILLISECONDS');
    CREATE TABLE ta (k STRING PRIMARY KEY, g STRING, v BIGINT) WITH (KAFKA_TOPIC='a', VALUE_FORMAT='JSON');
    CREATE TABLE tb (k STRING PRIMARY KEY, g STRING, v BIGINT) WITH (KAFKA_TOPIC='b', VALUE_FORMAT='JSON');
    )" + query);
          }};
}

std::vector<Program> scripts() {
  const string counts = "CREATE TABLE o AS SELECT k, COUNT(*), LATEST_BY_OFFSET(v) FROM a ";
  return {
      script("aggregates", R"(CREATE TABLE o AS SELECT k, ATTR(g), AVG(v), COLLECT_LIST(g), COLLECT_SET(g),
        CORRELATION(v, v * v), COUNT(*), COUNT_DISTINCT(v), EARLIEST_BY_OFFSET(v, 2), HISTOGRAM(g), LATEST_BY_OFFSET(g),
        MAX(g), MIN(v), STDDEV_SAMP(v), SUM(v), SUM(CAST(v AS DECIMAL(9, 2))), SUM_LIST(ARRAY[v, 1]), TOPK(v, 2),
        TOPKDISTINCT(g, 2), TOTALS(v) FROM a GROUP BY k;)"),
      script("tumbling", counts + "WINDOW TUMBLING (SIZE 2 SECONDS) GROUP BY k EMIT FINAL;"),
      script("hopping", counts + "WINDOW HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND) GROUP BY k;"),
      script("sessions", counts + "WINDOW SESSION (1 SECOND) GROUP BY k;"),
      script("ttl", "CREATE TABLE o WITH (TTL='1 SECOND') AS SELECT v, COUNT(*) FROM a GROUP BY v;"),
      script("table_groups", "CREATE TABLE o AS SELECT g, COUNT(*), SUM(v) FROM ta GROUP BY g;"),
      script("stream_join", R"(CREATE STREAM o AS SELECT * FROM a FULL OUTER JOIN b
        WITHIN 400 MILLISECONDS GRACE PERIOD 100 MILLISECONDS ON a.k = b.k;)"),
      script("lookup", "CREATE STREAM o AS SELECT * FROM b LEFT JOIN ta ON b.k = ta.k;"),
      script("table_join", "CREATE TABLE o AS SELECT * FROM ta FULL OUTER JOIN tb ON ta.k = tb.k;"),
      script("foreign_key_join", "CREATE TABLE o AS SELECT * FROM ta LEFT JOIN tb ON ta.g = tb.k;"),
      script("pattern", R"(CREATE STREAM o AS SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k ORDER BY ROWTIME
        MEASURES high.v AS high_v, SUM(other.v) AS total, MATCH_NUMBER() AS number AFTER MATCH SKIP TO NEXT ROW
        PATTERN (high other+? low) WITHIN 3 SECONDS DEFINE high AS high.v > 40, low AS low.v < PREV(low.v));)"),
      script("look_back", R"(CREATE STREAM o AS SELECT k, LAG(v) OVER (PARTITION BY k ORDER BY ROWTIME),
        SUM(v) OVER (PARTITION BY k ORDER BY ROWTIME ROWS 3 PRECEDING),
        MAX(v) OVER (PARTITION BY k ORDER BY ROWTIME RANGE 2 SECONDS PRECEDING),
        COUNT(*) OVER (PARTITION BY k ORDER BY ROWTIME) FROM a;)"),
  };
}

v1::Stream<string, Reading> readings(v1::App& app, const string& topic) {
  return app.stream<string, Reading>(topic, {.allowed_lateness = 300ms});
}

void aggregate_steps(v1::App& app) {
  readings(app, "a")
      .group_by_key()
      .windowed_by(v1::tumbling(2s))
      .aggregate(Totals(), [](Totals totals, const Reading& reading) { return added(totals, reading.v); })
      .to("o");
  readings(app, "a")
      .map_values([](const Reading& reading) { return reading; })
      .group_by_key()
      .reduce([](const Reading& x, const Reading& y) { return Reading{x.g + y.g, x.v + y.v}; })
      .to("p");
  readings(app, "a").group_by_key().count().to("q");
}

void join_steps(v1::App& app) {
  readings(app, "a")
      .join(readings(app, "b"), v1::within(1s), [](const Reading& x, const Reading& y) { return x.v - y.v; })
      .to("o");
}

void pattern_steps(v1::App& app) {
  const auto drop = v1::where<Reading>([](const Reading& reading) { return reading.v > 40; })
                        .followed_by([](const Reading& reading) { return reading.v < 20; })
                        .within(3s)
                        .with_timeouts();
  readings(app, "a").match(drop, [](const v1::Match<Reading>& match) { return match.first(0); }).to("o");
}

void processor_steps(v1::App& app) {
  readings(app, "a")
      .process<Totals, Totals>(
          "totals",
          [](const string& key, const Reading& reading, auto& processor) {
            processor.put(key, added(processor.get(key).value_or(Totals()), reading.v));
            processor.set_timer(key, processor.metadata().timestamp + 500ms);
          },
          [](const string& key, v1::Timestamp /*time*/, auto& processor) {
            processor.emit(processor.get(key).value_or(Totals()));
          })
      .to("o");
}

/// The first part's last record sets off more timers than fire in one step, and so waits for the rest.
void waiting_steps(v1::App& app) {
  readings(app, "a")
      .process<int, std::int64_t>(
          "none",
          [](const string& key, const Reading& reading, auto& processor) {
            const v1::Metadata metadata = processor.metadata();
            processor.emit(reading.v);
            for (int i = 0; metadata.offset == first_part - 2 && i < 1026; ++i)
              processor.set_timer(key + std::to_string(i), metadata.timestamp - 250ms);
          },
          [](const string& /*key*/, v1::Timestamp /*time*/, auto& processor) { processor.emit(-1); })
      .to("o");
}

std::vector<Program> programs() {
  std::vector<Program> all = scripts();
  all.insert(all.end(), {{"library_aggregates", aggregate_steps},
                         {"library_join", join_steps},
                         {"library_pattern", pattern_steps},
                         {"library_processor", processor_steps},
                         {"library_waiting_event", waiting_steps}});
  return all;
}

string hex(std::string_view bytes) {
  string text = "x";
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

string from_hex(const string& text) {
  string bytes;
  for (std::size_t at = 1; at < text.size(); at += 2)
    bytes += static_cast<char>(std::stoi(text.substr(at, 2), nullptr, 16));
  return bytes;
}

/// The tasks of a program whose topics have one partition.
class Tasks {
 public:
  /// `stored` are lines of a recording.
  explicit Tasks(const runtime::Pipeline& pipeline, const Lines& stored = {})
      : topology_(pipeline.topology()),
        wiring_{.topics = std::vector<runtime::TopicWiring>(topology_.topics.size()),
                .placement = runtime::LocalPartitions(pipeline).place(),
                .wall_clock = [] { return std::int64_t{0}; }} {
    for (const runtime::Stage& stage : wiring_.placement.stages) {
      std::vector<state::Shard*> shards;
      shards.reserve(stage.changelogs.size());
      for (const runtime::TopicId changelog : stage.changelogs)
        shards.push_back(&restored(topology_.topics[changelog].name, stored));
      tasks_.push_back(pipeline.make_task(static_cast<runtime::StageId>(tasks_.size()), 0, wiring_, shards));
    }
  }

  /// Gives the results.
  Lines feed(int from, int to) {
    for (int i = from; i < to; ++i) {
      const string topic = i % 4 == 3 ? "b" : "a";
      const std::optional<runtime::TopicId> id = topology_.find_topic(topic);
      if (!id || !wiring_.placement.stage_of[*id]) continue;
      const string key = fmt::format("k{}", i % 3);
      const string value = fmt::format(R"({{"g":"k{}","v":{}}})", i * i % 5, i * 37 % 101);
      const Record record{.topic = topic,
                          .offset = i,
                          .timestamp = 1000 + (100 * i) - (i % 5 == 0 ? 150 : 0),
                          .key = key,
                          .value = value};
      runtime::Task& task = *tasks_[*wiring_.placement.stage_of[*id]];
      work(task);
      EXPECT_TRUE(task.process(*id, record, output_));
      collect();
    }
    return std::exchange(results_, {});
  }

  /// The same, and then time runs out.
  Lines finish(int from) {
    results_ = feed(from, all_records);
    for (std::size_t stage = 0; stage < tasks_.size(); ++stage) {
      work(*tasks_[stage]);
      for (const runtime::TopicId input : wiring_.placement.stages[stage].inputs)
        tasks_[stage]->finish(input, runtime::Ending::close);
      work(*tasks_[stage]);
    }
    return results_;
  }

  /// A line for each record of a changelog.
  Lines changes() {
    for (const auto& task : tasks_) task->write_down();
    Lines lines;
    for (const auto& [name, shard] : shards_) {
      shard->log_changes([&](std::string_view key, Bytes value) {
        if (value) lines.push_back(fmt::format("{} {} {}", name, hex(key), hex(*value)));
      });
    }
    return lines;
  }

 private:
  state::Shard& restored(const string& changelog, const Lines& stored) {
    state::Shard& shard = *(shards_[changelog] = storage_->open(changelog, 0));
    for (const string& line : stored) {
      string name;
      string key;
      string value;
      std::istringstream(line) >> name >> key >> value;
      if (name == changelog) shard.restore(from_hex(key), from_hex(value));
    }
    shard.save({});
    return shard;
  }

  void work(runtime::Task& task) {
    while (task.is_busy()) EXPECT_TRUE(task.work(output_));
    collect();
  }

  void collect() {
    for (const runtime::OutputRecord& record : output_.records) {
      EXPECT_TRUE(record.result_of) << record.value.value_or("");
      results_.push_back(fmt::format("{} {} {} {}", record.topic, record.timestamp.value_or(-1),
                                     hex(record.key.value_or("")), record.value.value_or("NULL")));
    }
    output_.clear();
  }

  const runtime::Topology& topology_;
  runtime::Wiring wiring_;
  std::unique_ptr<state::Storage> storage_ =
      state::open_in_memory(state::make_memory_disk(), state::least_memory_bytes);
  std::map<string, std::unique_ptr<state::Shard>> shards_;
  std::vector<std::unique_ptr<runtime::Task>> tasks_;
  runtime::Output output_;
  Lines results_;
};

Lines lines_of(std::istream&& text) {
  Lines lines;
  for (string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

Lines signatures_of(const runtime::Pipeline& pipeline) {
  Lines lines;
  for (const runtime::StatefulQuery& query : pipeline.topology().stateful_queries) {
    for (const string& line : lines_of(std::istringstream(query.signature)))
      lines.push_back(fmt::format("# {}: {}", query.name, line));
  }
  return lines;
}

/// What is recorded stays as it is.
void record(const std::filesystem::path& file, const Lines& signatures, const Lines& changes) {
  if (exists(file)) return;
  create_directories(file.parent_path());
  std::ofstream out(file);
  for (const string& line : signatures) out << line << '\n';
  for (const string& line : changes) out << line << '\n';
}

class StoredState : public testing::TestWithParam<Program> {};

TEST_P(StoredState, OfEachReleaseGivesTheResultsOfAnUnbrokenRun) {
  v1::App app("app");
  GetParam().build(app);
  const runtime::Pipeline pipeline = compile(detail::Graph::of(app), {});
  const std::filesystem::path releases = "tests/unit/library/stored";
  const string name = GetParam().name + ".txt";

  Tasks unbroken(pipeline);
  unbroken.feed(0, first_part);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs
  if (const char* release = std::getenv("WEIR_RECORD_STATE"))
    record(releases / release / name, signatures_of(pipeline), unbroken.changes());
  const Lines expected = unbroken.finish(first_part);
  ASSERT_NE(Tasks(pipeline).finish(first_part), expected) << "the state makes no difference";

  int recordings = 0;
  for (const auto& folder : std::filesystem::directory_iterator(releases)) {
    const std::filesystem::path& release = folder.path();
    if (!exists(release / name)) continue;
    SCOPED_TRACE(release.string());
    ++recordings;
    Lines stored = lines_of(std::ifstream(release / name));
    EXPECT_EQ(Tasks(pipeline, stored).finish(first_part), expected);
    std::erase_if(stored, [](const string& line) { return !line.starts_with('#'); });
    EXPECT_EQ(signatures_of(pipeline), stored);
  }
  EXPECT_GT(recordings, 0);
}

INSTANTIATE_TEST_SUITE_P(Programs, StoredState, testing::ValuesIn(programs()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace weir::library
