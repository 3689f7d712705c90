// Finds a value above 50 that is followed by one below 20 within five minutes, whatever comes between them.
// In examples/sudden-drop:
//
//   sudden_drop --input readings=readings.jsonl --output drops=-

#include <chrono>
#include <cstdint>
#include <string>
#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

struct Reading {
  weir::Timestamp taken;
  int value = 0;
};
WEIR_FIELDS(Reading, taken, value)

struct Drop {
  int high = 0;
  int low = 0;
  std::int64_t seconds = 0;
};
WEIR_FIELDS(Drop, high, low, seconds)

Drop drop_of(const weir::Match<Reading>& match) {
  const Reading& high = match.first(0);
  const Reading& low = match.first(1);
  return {high.value, low.value, (low.taken - high.taken) / 1s};
}

}  // namespace

int main(int argc, char** argv) {
  const auto high_then_low = weir::where<Reading>([](const Reading& it) {
                               return it.value > 50;
                             }).followed_by([](const Reading& it) {
                                 return it.value < 20;
                               }).within(5min);

  weir::App app("sudden-drop");
  app.stream<std::string, Reading>("readings", {.key_field = "sensor", .time_field = "taken"})
      .match(high_then_low, drop_of)
      .to("drops", {.key_field = "sensor"});
  return app.main(argc, argv);
}
