#pragma once

#include <tuple>

#include "weir/detail/api.hpp"

namespace WEIR_NAMESPACE {

/// A member of a struct, and what data calls it.
template <class Struct, class Member>
struct Field {
  const char* name;
  Member Struct::* member;
};

template <class Struct, class Member>
constexpr Field<Struct, Member> field(const char* name, Member Struct::* member) {
  return {name, member};
}

}  // namespace WEIR_NAMESPACE

// NOLINTBEGIN(cppcoreguidelines-macro-usage, bugprone-macro-parentheses)

/// Lets weir read, write and store a struct. Write it after the struct, in the same namespace:
///
///     WEIR_FIELDS(Reading, sensor, value)
///
/// To give members other names, write the function that it stands for:
///
///     constexpr auto weir_fields(const Reading*) {
///       return std::tuple{weir::field("sensor-id", &Reading::sensor), weir::field("value",
///       &Reading::value)};
///     }
#define WEIR_FIELDS(Struct, ...)                                                   \
  [[maybe_unused]] constexpr auto weir_fields(const Struct*) {                     \
    return std::tuple{WEIR_DETAIL_RESCAN(WEIR_DETAIL_FIELD(Struct, __VA_ARGS__))}; \
  }

// A macro cannot call itself, so each member takes one more scan. These allow 256.
#define WEIR_DETAIL_FIELD(Struct, member, ...) \
  ::weir::v1::field(#member, &Struct::member)  \
      __VA_OPT__(, WEIR_DETAIL_AGAIN WEIR_DETAIL_CALL(Struct, __VA_ARGS__))
#define WEIR_DETAIL_AGAIN() WEIR_DETAIL_FIELD
#define WEIR_DETAIL_CALL(...) ()(__VA_ARGS__)
#define WEIR_DETAIL_RESCAN(...) WEIR_DETAIL_64(WEIR_DETAIL_64(WEIR_DETAIL_64(WEIR_DETAIL_64(__VA_ARGS__))))
#define WEIR_DETAIL_64(...) WEIR_DETAIL_16(WEIR_DETAIL_16(WEIR_DETAIL_16(WEIR_DETAIL_16(__VA_ARGS__))))
#define WEIR_DETAIL_16(...) WEIR_DETAIL_4(WEIR_DETAIL_4(WEIR_DETAIL_4(WEIR_DETAIL_4(__VA_ARGS__))))
#define WEIR_DETAIL_4(...) WEIR_DETAIL_1(WEIR_DETAIL_1(WEIR_DETAIL_1(WEIR_DETAIL_1(__VA_ARGS__))))
#define WEIR_DETAIL_1(...) __VA_ARGS__

// NOLINTEND(cppcoreguidelines-macro-usage, bugprone-macro-parentheses)
