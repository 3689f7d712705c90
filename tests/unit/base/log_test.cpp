#include "base/log.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/log_budget.hpp"
#include "base/log_control.hpp"
#include "base/utf8.hpp"

namespace weir::log {
namespace {

using namespace std::chrono_literals;

template <class Work>
std::string logged(Format format, Work work) {
  set_format(format);
  testing::internal::CaptureStderr();
  work();
  set_format(Format::text);
  return testing::internal::GetCapturedStderr();
}

TEST(LogBudget, ADayOfFloodStaysWithinTheStatedBoundAndEveryLineIsCounted) {
  constexpr std::size_t notice_bytes = 150;
  for (const std::size_t line_bytes : {std::size_t{60}, (2 * message_bytes) + 100}) {
    Budget::Time now;
    Budget budget(now);
    std::size_t bytes = 0;
    std::uint64_t lines = 0;
    std::uint64_t accounted = 0;
    for (const Budget::Time end = now + 24h; now < end; now += 200ms, ++lines) {
      if (budget.owes_notice(now)) {
        accounted += budget.take_left_out();
        budget.spend(notice_bytes);
        bytes += notice_bytes;
      }
      if (!budget.admits(now)) continue;
      budget.spend(line_bytes);
      bytes += line_bytes;
      ++accounted;
    }
    EXPECT_LE(2 * bytes, std::size_t{43} * 1024 * 1024);
    EXPECT_GT(2 * bytes, std::size_t{42} * 1024 * 1024);
    EXPECT_EQ(accounted + budget.take_left_out(), lines);
  }
}

TEST(Log, AFloodOfOneLevelSilencesNothingElse) {
  const std::string text = logged(Format::json, [] {
    for (int i = 0; i < 200; ++i) info(std::string(3000, 'x'));
    warn("a warning");
    debug("asked for");
    error("the end", "a \"hint\"");
  });
  EXPECT_LT(text.size(), burst_bytes + (4 * message_bytes));
  const auto written = std::ranges::count(text, '\n') - 4;
  EXPECT_TRUE(text.contains(R"("left_out":)" + std::to_string(200 - written) + "}"));
  EXPECT_TRUE(text.contains(R"("level":"warning","message":"a warning"})"));
  EXPECT_TRUE(text.contains(R"("level":"debug","message":"asked for"})"));
  EXPECT_TRUE(text.ends_with(R"("level":"error","message":"the end","hint":"a \"hint\""})"
                             "\n"));
}

TEST(Log, ALongMessageLosesItsMiddleAndStaysUtf8) {
  std::string message = "start";
  for (int i = 0; i < 5000; ++i) message += "€";
  const std::string text = logged(Format::text, [&] { warn(message + "end"); });
  EXPECT_LT(text.size(), message_bytes + 50);
  EXPECT_TRUE(utf8::is_valid(text));
  EXPECT_TRUE(text.contains("warning: start€") && text.contains("€ ... €") && text.ends_with("€end\n"));
}

TEST(Log, ASecretShowsNowhere) {
  hide("open\nsesame");
  const std::string text = logged(Format::text, [] {
    warn("say open\nsesame");
    error("said open\\nsesame", "not open\nsesame");
  });
  EXPECT_FALSE(text.contains("sesame")) << text;
  EXPECT_EQ(recent_warnings().back().message, "say [redacted]");
}

}  // namespace
}  // namespace weir::log
