// The sources of a scenario, and their records.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "simulation/scenarios.hpp"

namespace weir::simulation {
namespace {

bool is_stream(char source) { return source <= 'c'; }
bool loads_first(char source) { return source == 'l'; }

class Author {
 public:
  Author(const Scenario& scenario, const runtime::Topology& topology, const Workload& workload,
         Random& random)
      : scenario_(scenario), topology_(topology), workload_(workload), random_(random) {}

  void write_next(int instalment, std::vector<Message>& out) {
    instalment_ = instalment;
    time_ += random_.one_in(40) ? 3000 : random_.between(1, 120);
    const char source = scenario_.sources[random_.below(scenario_.sources.size())];
    if (!is_stream(source)) ++rows_;
    Message message{.topic = std::string(1, source),
                    .timestamp = time_ - random_.between(0, scenario_.disorder_millis),
                    .key = key(source),
                    .value = value(source),
                    .headers = {{"written", std::to_string(time_)}}};
    while (scenario_.has_distinct_times && !times_.insert(message.timestamp).second) ++message.timestamp;
    const std::int32_t partitions = workload_.topics[topology_.find_topic(message.topic).value()].count;
    message.partition = runtime::partition_of_key(*message.key, partitions);

    if (random_.one_in(30)) {
      message.key.reset();
    } else if (random_.one_in(30)) {
      message.value = R"({"V":)";
    } else if (!is_stream(source) && random_.one_in(6)) {
      message.value.reset();
    } else if (scenario_.has_late_records && random_.one_in(20)) {
      out.push_back(message);
      // Far enough from the next such record that the two do not join.
      message.timestamp = late_time_ += 10'000;
    }
    out.push_back(std::move(message));
  }

 private:
  /// A row that loads first changes no key that an earlier run has looked up.
  std::string key(char source) {
    if (scenario_.has_lasting_rows)
      return fmt::format("k{}", is_stream(source) ? rows_ - random_.between(0, 2) : rows_);
    int generation = 0;
    if (std::ranges::any_of(scenario_.sources, loads_first))
      generation = loads_first(source) ? instalment_ : random_.between(0, instalment_);
    return fmt::format("k{}", (generation * scenario_.keys) + random_.between(1, scenario_.keys));
  }

  std::string value(char source) {
    const std::string other = random_.one_in(30) ? "null" : '"' + key(source) + '"';
    return fmt::format(R"({{"G":{},"V":{}}})", other, random_.between(0, 19));
  }

  const Scenario& scenario_;
  const runtime::Topology& topology_;
  const Workload& workload_;
  Random& random_;
  int instalment_ = 0;
  int rows_ = 0;  // of tables
  std::int64_t time_ = 10'000'000;
  std::int64_t late_time_ = 0;
  std::set<std::int64_t> times_;
};

}  // namespace

std::string Scenario::script() const {
  std::string text;
  for (const char source : sources) {
    std::string more = loads_first(source) ? ", LOAD_FIRST=true" : "";
    if (is_stream(source) && lateness_millis > 0)
      more += fmt::format(", ALLOWED_LATENESS='{} MILLISECONDS'", lateness_millis);
    text += fmt::format(
        "CREATE {0} {1} (k STRING {2}, g STRING, v INT) WITH (KAFKA_TOPIC='{1}', VALUE_FORMAT='JSON'{3});\n",
        is_stream(source) ? "STREAM" : "TABLE", source, is_stream(source) ? "KEY" : "PRIMARY KEY", more);
  }
  return text + queries;
}

Workload make_workload(const Scenario& scenario, const runtime::Topology& topology, Random& random) {
  Workload workload{.topics = std::vector<runtime::Partitioning>(topology.topics.size())};
  const bool are_alike = scenario.is_copartitioned || random.one_in(2);
  const int usual = random.between(1, scenario.most_partitions);
  for (runtime::Partitioning& topic : workload.topics)
    topic.count = are_alike ? usual : random.between(1, scenario.most_partitions);

  Author author(scenario, topology, workload, random);
  const int instalments = scenario.needs_one_run ? 1 : random.between(1, 3);
  for (int number = 0; number < instalments; ++number) {
    Instalment& instalment = workload.instalments.emplace_back();
    for (int record = 0; record < scenario.records / instalments; ++record)
      author.write_next(number, instalment.messages);
    if (random.one_in(2)) instalment.ending = runtime::Ending::leave_open;
  }
  // Some groups are closed by a run that has nothing to read.
  if (!scenario.needs_one_run && random.one_in(4)) workload.instalments.emplace_back();
  workload.instalments.back().ending = runtime::Ending::close;
  return workload;
}

}  // namespace weir::simulation
