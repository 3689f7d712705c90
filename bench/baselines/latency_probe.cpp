// Usage: latency_probe FILE RATE TO FROM PARTITIONS [consumer.NAME=VALUE | producer.NAME=VALUE]...
// Sends line N of a file to the topic TO when N / RATE seconds have passed, and reads as many results
// from the topic FROM. At the end it prints each result after the microsecond in which it came.
//
// The schedule never waits for the engine, so a stall counts against every event that fell due in it.

#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <future>
#include <thread>
#include <vector>

#include "clients.hpp"

namespace {

using baseline::check;
using baseline::Clock;
using std::chrono::microseconds;
using namespace std::chrono_literals;

constexpr auto time_to_connect = 1s;
constexpr auto tick_length = 2ms;  // with more requests, a broker on the same cores would add more than this
constexpr auto patience = 30s;
constexpr int timeout_ms = 30'000;

struct Result {
  microseconds arrival;
  std::string value;
};

struct Schedule {
  Clock::time_point start;
  std::int64_t rate;

  [[nodiscard]] Clock::time_point time_of(std::size_t event) const {
    return start + microseconds(1s) * static_cast<std::int64_t>(event) / rate;
  }
};

std::vector<std::string> read_lines(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string("cannot read ") + path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

/// At each tick, sends what has fallen due to the next partition, so as to stay light.
void send(rd_kafka_t* producer, rd_kafka_topic_t* topic, int partitions, std::vector<std::string>& events,
          Schedule schedule) {
  std::size_t next = 0;
  for (int tick = 0; next < events.size(); ++tick) {
    std::this_thread::sleep_until(schedule.start + tick_length * tick);
    for (const auto now = Clock::now(); next < events.size() && schedule.time_of(next) <= now; ++next) {
      std::string& event = events[next];
      if (rd_kafka_produce(topic, tick % partitions, 0, event.data(), event.size(), nullptr, 0, nullptr) != 0)
        check(rd_kafka_last_error());
    }
  }
  check(rd_kafka_flush(producer, timeout_ms));
}

std::vector<Result> receive(baseline::Batches& batches, std::size_t count, Schedule schedule) {
  std::vector<Result> results;
  results.reserve(count);
  while (results.size() < count && Clock::now() < schedule.time_of(count) + patience) {
    batches.take(100, [&](const rd_kafka_message_t& message) {
      results.push_back({std::chrono::duration_cast<microseconds>(Clock::now() - schedule.start),
                         {static_cast<const char*>(message.payload), message.len}});
    });
  }
  return results;
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr int first_setting = 6;
  if (argc < first_setting) {
    std::fputs("usage: latency_probe FILE RATE TO FROM PARTITIONS [SETTING...]\n", stderr);
    return 2;
  }
  std::vector<std::string> events = read_lines(argv[1]);
  const int partitions = std::stoi(argv[5]);
  const std::span<char* const> settings(argv + first_setting, argv + argc);
  const baseline::Client producer = baseline::make_client(RD_KAFKA_PRODUCER, settings);
  const baseline::Topic topic(rd_kafka_topic_new(producer.get(), argv[3], nullptr));
  const baseline::Client consumer = baseline::make_client(RD_KAFKA_CONSUMER, settings);
  baseline::Batches batches(consumer.get());
  const baseline::Partitions sources(rd_kafka_topic_partition_list_new(partitions));
  for (int number = 0; number < partitions; ++number)
    rd_kafka_topic_partition_list_add(sources.get(), argv[4], number)->offset = 0;
  check(rd_kafka_assign(consumer.get(), sources.get()));

  const Schedule schedule{.start = Clock::now() + time_to_connect, .rate = std::stoll(argv[2])};
  auto sent = std::async(std::launch::async,
                         [&] { send(producer.get(), topic.get(), partitions, events, schedule); });
  const std::vector<Result> results = receive(batches, events.size(), schedule);
  sent.get();
  check(rd_kafka_consumer_close(consumer.get()));
  for (const Result& result : results) std::printf("%ld %s\n", result.arrival.count(), result.value.c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
