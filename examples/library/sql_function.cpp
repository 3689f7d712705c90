// SQL that calls a C++ function. Trips of over 100 km go to long-trips, and one with a latitude that does not
// exist goes to bad-trips.
//
//   sql_function --input trips=trips.jsonl --output long-trips=-

#include <cmath>
#include <numbers>
#include <stdexcept>
#include <weir/weir.hpp>

namespace {

struct Place {
  double lat = 0;
  double lon = 0;
};
WEIR_FIELDS(Place, lat, lon)

// By the haversine formula. An exception makes the record a dead letter.
int kilometres(const Place& from, const Place& to) {
  if (std::abs(from.lat) > 90 || std::abs(to.lat) > 90)
    throw std::domain_error("a latitude is beyond a pole");
  constexpr double degree = std::numbers::pi / 180;
  constexpr double earth_radius = 6371;
  const auto haversine = [](double angle) { return (1 - std::cos(angle * degree)) / 2; };
  const double sum = haversine(to.lat - from.lat) +
                     std::cos(from.lat * degree) * std::cos(to.lat * degree) * haversine(to.lon - from.lon);
  return static_cast<int>(std::lround(2 * earth_radius * std::asin(std::sqrt(std::fmin(sum, 1)))));
}

}  // namespace

int main(int argc, char** argv) {
  weir::App app("long-trips");
  app.scalar_function("kilometres", kilometres);
  app.sql(R"(
    CREATE STREAM trips (id STRING KEY, start STRUCT<lat DOUBLE, lon DOUBLE>, stop STRUCT<lat DOUBLE, lon DOUBLE>)
      WITH (KAFKA_TOPIC='trips', VALUE_FORMAT='JSON', DEAD_LETTER_TOPIC='bad-trips');

    CREATE STREAM long_trips WITH (KAFKA_TOPIC='long-trips') AS
      SELECT id, KILOMETRES(start, stop) AS km FROM trips WHERE KILOMETRES(start, stop) > 100;
  )");
  return app.main(argc, argv);
}
