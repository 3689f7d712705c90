// The rises workload by hand: four readings of an id, each above the one before. None is used twice.

#include <unordered_map>

#include "reading.hpp"
#include "row.hpp"

namespace {

using baseline::Digits;
using baseline::Reading;

struct Climb {
  int readings = 0;
  std::int64_t start = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

}  // namespace

int main(int argc, char** argv) {
  std::unordered_map<std::int64_t, Climb> climbs;
  return baseline::run_on_readings(argc, argv, [&](const Reading& reading, baseline::Output& results) {
    Climb& climb = climbs[reading.id];
    if (climb.readings == 0 || reading.value <= climb.high)
      climb = {.start = reading.time, .low = reading.value};
    climb.high = reading.value;
    if (++climb.readings < 4) return;
    results.write_line(R"({"id":)", Digits()(reading.id), R"(,"sensor":)", Digits()(reading.id),
                       R"(,"start_ms":)", Digits()(climb.start), R"(,"low":)", Digits()(climb.low),
                       R"(,"high":)", Digits()(climb.high), "}");
    climb.readings = 0;
  });
}
