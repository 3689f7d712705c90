#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "functions/families.hpp"

namespace weir::functions {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double radians_per_degree = std::numbers::pi / 180;
constexpr double degrees_per_radian = 180 / std::numbers::pi;

/// The Earth's mean radius, in each unit that GEO_DISTANCE knows.
constexpr double earth_kilometres = 6371;
constexpr double earth_miles = 3959;

/// A function from one DOUBLE to another. `compute` captures nothing, so its type is enough to call it.
template <class Compute>
Function unary(std::string_view name, std::string_view summary, Example example, Compute /*compute*/) {
  const Kernel kernel = [](Arguments arguments, Frame& /*frame*/) {
    return Value::of_double(Compute()(arguments[0].as_double()));
  };
  return {.name = name,
          .summary = summary,
          .overloads = {{"(x DOUBLE) -> DOUBLE", kernel}},
          .examples = {example}};
}

Value pi(Arguments /*arguments*/, Frame& /*frame*/) { return Value::of_double(std::numbers::pi); }

Value random_fraction(Arguments /*arguments*/, Frame& /*frame*/) {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  // 53 bits are exact in a double, so the result is never 1.
  return Value::of_double(static_cast<double>(generator() >> 11U) * 0x1p-53);
}

Value angle_of_point(Arguments arguments, Frame& /*frame*/) {
  return Value::of_double(std::atan2(arguments[0].as_double(), arguments[1].as_double()));
}

Value logarithm(Arguments arguments, Frame& /*frame*/) {
  const double natural = std::log(arguments.back().as_double());
  if (arguments.size() == 1) return Value::of_double(natural);
  const double base = arguments[0].as_double();
  return Value::of_double(base <= 0 || base == 1 ? not_a_number : natural / std::log(base));
}

Value power(Arguments arguments, Frame& /*frame*/) {
  const double base = arguments[0].as_double();
  const double exponent = arguments[1].as_double();
  // Here C gives 1, and Java NaN.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return Value::of_double(not_a_number);
  return Value::of_double(std::pow(base, exponent));
}

std::optional<double> earth_radius(Value unit) {
  constexpr auto miles = std::to_array<std::string_view>({"mi", "mile", "miles"});
  constexpr auto kilometres =
      std::to_array<std::string_view>({"", "km", "kilometer", "kilometers", "kilometre", "kilometres"});
  const std::string_view word = unit.is_null() ? std::string_view() : trim(unit.as_text());
  const auto is_word = [word](std::string_view name) { return equals_ignoring_case(name, word); };
  if (std::ranges::any_of(kilometres, is_word)) return earth_kilometres;
  if (std::ranges::any_of(miles, is_word)) return earth_miles;
  return std::nullopt;
}

double haversine(double degrees) {
  const double sine = std::sin(degrees * radians_per_degree / 2);
  return sine * sine;
}

Value geo_distance(Arguments arguments, Frame& frame) {
  if (std::ranges::any_of(arguments.first(4), &Value::is_null)) return {};
  std::array<double, 4> degrees{};
  for (std::size_t i = 0; i < degrees.size(); ++i) {
    degrees[i] = arguments[i].as_double();
    const int bound = i % 2 == 0 ? 90 : 180;
    if (std::abs(degrees[i]) > bound) {
      return frame.fail(fmt::format("the {} {} is not between -{} and {}",
                                    i % 2 == 0 ? "latitude" : "longitude", degrees[i], bound, bound));
    }
  }
  const std::optional<double> radius = earth_radius(arguments.size() > 4 ? arguments[4] : Value());
  if (!radius)
    return frame.fail(fmt::format("the unit {} is neither KM nor MI", quote(arguments[4].as_text())));
  const auto [lat1, lon1, lat2, lon2] = degrees;
  const double half_chord_squared = haversine(lat2 - lat1) + haversine(lon2 - lon1) *
                                                                 std::cos(lat1 * radians_per_degree) *
                                                                 std::cos(lat2 * radians_per_degree);
  // Rounding can push opposite points a little beyond 1.
  return Value::of_double(2 * std::asin(std::sqrt(std::min(half_chord_squared, 1.0))) * *radius);
}

}  // namespace

Family mathematical_functions() {
  return {
      .title = "Mathematics",
      .introduction =
          "Angles are in radians. Outside its domain a function gives NaN or an infinity, and does not "
          "fail. The last digit of a result may differ from Java's.",
      .functions =
          {
              unary("ACOS", "The inverse cosine, from 0 to pi.", {"ACOS(1)", "0e0"},
                    [](double x) { return std::acos(x); }),
              unary("ASIN", "The inverse sine, from -pi/2 to pi/2.", {"ASIN(1)", "1.5707963267948966e0"},
                    [](double x) { return std::asin(x); }),
              unary("ATAN", "The inverse tangent, from -pi/2 to pi/2.", {"ATAN(1)", "0.7853981633974483e0"},
                    [](double x) { return std::atan(x); }),
              unary("CBRT", "The cube root.", {"CBRT(-8)", "-2e0"}, [](double x) { return std::cbrt(x); }),
              unary("COS", "The cosine.", {"COS(PI())", "-1e0"}, [](double x) { return std::cos(x); }),
              unary("COSH", "The hyperbolic cosine.", {"ROUND(COSH(1), 4)", "1.5431e0"},
                    [](double x) { return std::cosh(x); }),
              unary("COT", "The cotangent.", {"ROUND(COT(1), 4)", "0.6421e0"},
                    [](double x) { return 1 / std::tan(x); }),
              unary("DEGREES", "Radians as degrees.", {"DEGREES(PI())", "180e0"},
                    [](double x) { return x * degrees_per_radian; }),
              unary("EXP", "e to the power of `x`.", {"ROUND(EXP(1), 4)", "2.7183e0"},
                    [](double x) { return std::exp(x); }),
              unary("LN", "The natural logarithm.", {"ROUND(LN(10), 4)", "2.3026e0"},
                    [](double x) { return std::log(x); }),
              unary("RADIANS", "Degrees as radians.", {"RADIANS(180)", "3.141592653589793e0"},
                    [](double x) { return x * radians_per_degree; }),
              unary("SIN", "The sine.", {"SIN(PI() / 2)", "1e0"}, [](double x) { return std::sin(x); }),
              unary("SINH", "The hyperbolic sine.", {"ROUND(SINH(1), 4)", "1.1752e0"},
                    [](double x) { return std::sinh(x); }),
              unary("SQRT", "The square root.", {"SQRT(6.25)", "2.5e0"},
                    [](double x) { return std::sqrt(x); }),
              unary("TAN", "The tangent.", {"ROUND(TAN(1), 4)", "1.5574e0"},
                    [](double x) { return std::tan(x); }),
              unary("TANH", "The hyperbolic tangent.", {"ROUND(TANH(1), 4)", "0.7616e0"},
                    [](double x) { return std::tanh(x); }),
              {.name = "ATAN2",
               .summary = "The angle of the point (`x`, `y`), from -pi to pi.",
               .overloads = {{"(y DOUBLE, x DOUBLE) -> DOUBLE", angle_of_point}},
               .examples = {{"ATAN2(0, -1)", "3.141592653589793e0"}}},
              {.name = "GEO_DISTANCE",
               .summary =
                   "The great-circle distance between two points given in degrees. `unit` is `KM` or `MI`, "
                   "or "
                   "either as a word, in any letter case; without it, or if it is NULL, kilometres. A point "
                   "that is not on the globe fails.",
               .overloads = {{"(lat1 DOUBLE, lon1 DOUBLE, lat2 DOUBLE, lon2 DOUBLE) -> DOUBLE", geo_distance},
                             {"(lat1 DOUBLE, lon1 DOUBLE, lat2 DOUBLE, lon2 DOUBLE, unit STRING) -> DOUBLE",
                              geo_distance, Nulls::passed}},
               .examples = {{"ROUND(GEO_DISTANCE(0, 0, 0, 1), 1)", "111.2e0"},
                            {"ROUND(GEO_DISTANCE(0, 0, 90, 0, 'miles'), 0)", "6219e0"}}},
              {.name = "LOG",
               .summary = "The logarithm of `x`. Without `base` it is the natural one, which is what ksqlDB "
                          "computes, "
                          "though it describes it as base 10.",
               .overloads = {{"(x DOUBLE) -> DOUBLE", logarithm},
                             {"(base DOUBLE, x DOUBLE) -> DOUBLE", logarithm}},
               .examples = {{"LOG(2, 4)", "2e0"}, {"ROUND(LOG(10), 4)", "2.3026e0"}}},
              {.name = "PI",
               .summary = "The nearest `DOUBLE` to pi.",
               .overloads = {{"() -> DOUBLE", pi}},
               .examples = {{"PI()", "3.141592653589793e0"}}},
              {.name = "POWER",
               .summary = "`base` to the power of `exponent`.",
               .overloads = {{"(base DOUBLE, exponent DOUBLE) -> DOUBLE", power}},
               .examples = {{"POWER(2, -2)", "0.25e0"}}},
              {.name = "RANDOM",
               .summary = "A random number from 0 up to, but not including, 1. It is not fit for secrets.",
               .overloads = {{"() -> DOUBLE", random_fraction}},
               .examples = {{"RANDOM()", ""}, {"RANDOM() < 1", "TRUE"}},
               .is_volatile = true},
          },
  };
}

}  // namespace weir::functions
