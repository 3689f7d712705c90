// The job of workloads/filter.sql. TEXT is std::string_view or std::string.

#include <cstdint>
#include <string>
#include <string_view>
#include <weir/weir.hpp>

namespace {

struct Event {
  std::int64_t id = 0;
  int value = 0;
  TEXT region;
};
WEIR_FIELDS(Event, id, value, region)

struct Result {
  std::int64_t id = 0;
  int reading = 0;
  TEXT region;
};
WEIR_FIELDS(Result, id, reading, region)

}  // namespace

int main(int argc, char** argv) {
  weir::App app("filter");
  app.stream<Event>("events")
      .filter([](const Event& event) { return event.value > 50; })
      .map_values([](const Event& event) { return Result{event.id, event.value, event.region}; })
      .to("results");
  return app.main(argc, argv);
}
