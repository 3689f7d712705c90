#include "base/reason.hpp"

#include <gtest/gtest.h>

#include "base/utf8.hpp"

namespace weir {
namespace {

TEST(Reason, MasksWhatTheRecordHeld) {
  EXPECT_EQ(reason_of(R"(invalid JSON at byte 12: expected "," or "}", found "x")"),
            R"(invalid JSON at byte N: expected "," or "}", found "...")");
  EXPECT_EQ(reason_of(R"(/items/3/price: expected DECIMAL(9, 2), found the string "a "b"c")"),
            R"(/items/N/price: expected DECIMAL(9, 2), found the string "...")");
  EXPECT_EQ(reason_of("the record is 1,500 ms late: its time is 2026-01-31T10:00:00.250Z, and so"),
            "the record is N ms late: its time is N, and so");
  EXPECT_EQ(reason_of("must be at least 0 (minimum), found the number -1.5e-7"),
            "must be at least 0 (minimum), found the number N");
  EXPECT_EQ(reason_of(R"(constraint P: CHECK (A > 0) is false for A = -3, B = [true])"),
            "constraint P: CHECK (A > 0) is false");
}

TEST(Reason, KeepsWhatTheScriptSays) {
  for (const char* error : {R"(required field "currency" is missing)", "/line2/utf8: byte is not UTF-8",
                            R"(must be one of "EUR", "GBP" or "USD" (enum), found null)", ""}) {
    EXPECT_EQ(reason_of(error), error);
  }
}

TEST(Reason, IsShortAndWhole) {
  std::string error = "x";
  while (error.size() < 5000) error += "é";
  const std::string reason = reason_of(error);
  EXPECT_LT(reason.size(), 500U);
  EXPECT_TRUE(utf8::is_valid(reason));
  EXPECT_EQ(reason_of(R"(found ")"), R"(found "...")");
}

}  // namespace
}  // namespace weir
