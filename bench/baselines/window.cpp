// The window workload by hand: the count and the peak of each id in each minute, once the minute is over.
// With no grace, only one minute is ever open.

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "row.hpp"

namespace {

using baseline::Digits;

constexpr std::int64_t minute_millis = 60'000;

class OpenMinute {
 public:
  /// False if the event's minute is over.
  bool add(std::int64_t id, std::int64_t value, std::int64_t time, baseline::Output& results) {
    if (time < start_) return false;
    if (time >= start_ + minute_millis) {
      close(results);
      start_ = time - (time % minute_millis);
    }
    Group& group = groups_[id];
    ++group.count;
    group.peak = std::max(group.peak, value);
    return true;
  }

  void close(baseline::Output& results) {
    for (const auto& [id, group] : groups_) {
      results.write_line(R"({"id":)", Digits()(id), R"(,"windowstart":)", Digits()(start_),
                         R"(,"windowend":)", Digits()(start_ + minute_millis), R"(,"sensor":)", Digits()(id),
                         R"(,"start_ms":)", Digits()(start_), R"(,"n":)", Digits()(group.count),
                         R"(,"peak":)", Digits()(group.peak), "}");
    }
    groups_.clear();
  }

 private:
  struct Group {
    std::int64_t count = 0;
    std::int64_t peak = std::numeric_limits<std::int64_t>::min();
  };

  std::int64_t start_ = 0;
  std::unordered_map<std::int64_t, Group> groups_;
};

}  // namespace

int main(int argc, char** argv) {
  return baseline::run_job(argc, argv, 1, [&](baseline::Output& results, baseline::Rejects& rejects) {
    simdjson::dom::parser parser;
    OpenMinute minute;
    baseline::Lines input(argv[1]);
    for (std::string_view line; input.next(line);) {
      simdjson::dom::object event;
      std::int64_t id = 0;
      std::int64_t value = 0;
      std::int64_t time = 0;
      auto error = parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(event);
      if (!error) error = event["id"].get(id);
      if (!error) error = event["value"].get(value);
      if (!error) error = event["ts"].get(time);
      if (error) {
        rejects.add(line, simdjson::error_message(error));
      } else if (!minute.add(id, value, time, results)) {
        rejects.add(line, "late");
      }
    }
    minute.close(results);
  });
}
