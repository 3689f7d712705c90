#include "operators/event_time.hpp"

#include <fmt/format.h>

#include <string>

#include "base/text.hpp"
#include "types/temporal.hpp"

namespace weir::operators {
namespace {

std::string describe_time(std::int64_t time) {
  std::string text;
  temporal::append_timestamp(text, time);
  return text + 'Z';
}

Fault closed_fault() {
  return {.stage = FaultStage::late, .message = "the record came after the end of time: all was closed"};
}

}  // namespace

Fault late_fault(std::int64_t time, std::string_view what, std::int64_t closed_at, std::int64_t watermark) {
  if (watermark == end_of_time) return closed_fault();
  return {
      .stage = FaultStage::late,
      .message = fmt::format("the record is {} ms late: its time is {}, {} closed at {}, and the watermark "
                             "is at {}; a longer GRACE PERIOD or ALLOWED_LATENESS would let it in",
                             with_commas(watermark - closed_at + 1), describe_time(time), what,
                             describe_time(closed_at), describe_time(watermark))};
}

Fault out_of_order_fault(std::int64_t time, std::int64_t watermark) {
  if (watermark == end_of_time) return closed_fault();
  return {.stage = FaultStage::late,
          .message = fmt::format(
              "the record is {} ms late: its time is {}, and rows have been taken in order "
              "up to the watermark at {}; a longer ALLOWED_LATENESS on its source would let it in",
              with_commas(watermark - time), describe_time(time), describe_time(watermark))};
}

}  // namespace weir::operators
