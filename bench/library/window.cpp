// The job of workloads/window.sql. TEXT is std::string_view or std::string.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

struct Event {
  int value = 0;
  std::int64_t ts = 0;
  TEXT region;
};
WEIR_FIELDS(Event, value, ts, region)

struct Tally {
  std::int64_t n = 0;
  int peak = std::numeric_limits<int>::min();
};
WEIR_FIELDS(Tally, n, peak)

struct Result {
  std::int64_t sensor = 0;
  std::int64_t start_ms = 0;
  std::int64_t n = 0;
  int peak = 0;
};
WEIR_FIELDS(Result, sensor, start_ms, n, peak)

}  // namespace

int main(int argc, char** argv) {
  weir::App app("window");
  app.stream<std::int64_t, Event>("events", {.key_field = "id", .time_field = "ts"})
      .group_by_key()
      .windowed_by(weir::tumbling(1min).final_results())
      .aggregate(Tally(),
                 [](Tally tally, const Event& event) {
                   return Tally{tally.n + 1, std::max(tally.peak, event.value)};
                 })
      .map_values([](std::int64_t id, Tally tally, const weir::Metadata& metadata) {
        return Result{id, metadata.window->start.time_since_epoch().count(), tally.n, tally.peak};
      })
      .to("results", {.key_field = "id"});
  return app.main(argc, argv);
}
