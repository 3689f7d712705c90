// The drop workload by hand: each reading above 50, with its id's next one below 20 if that comes in time.

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "reading.hpp"
#include "row.hpp"

namespace {

using baseline::Digits;
using baseline::Reading;

constexpr std::int64_t within_millis = 300'000;

}  // namespace

int main(int argc, char** argv) {
  std::unordered_map<std::int64_t, std::vector<std::int64_t>> waiting;  // the times of each id's highs
  return baseline::run_on_readings(argc, argv, [&](const Reading& reading, baseline::Output& results) {
    const bool is_high = reading.value > 50;
    if (!is_high && reading.value >= 20) return;
    std::vector<std::int64_t>& highs = waiting[reading.id];
    highs.erase(highs.begin(), std::ranges::upper_bound(highs, reading.time - within_millis));
    if (is_high) {
      highs.push_back(reading.time);
      return;
    }
    for (const std::int64_t high : highs) {
      results.write_line(R"({"id":)", Digits()(reading.id), R"(,"sensor":)", Digits()(reading.id),
                         R"(,"high_ms":)", Digits()(high), R"(,"low_ms":)", Digits()(reading.time), "}");
    }
    highs.clear();
  });
}
