#include "weir/test_driver.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace {

using Counts = std::vector<weir::Record<std::string, std::int64_t>>;

TEST(TestDriver, GivesEachRecordOnce) {
  weir::App app("test");
  app.stream<std::string, std::string>("in").group_by_key().count().to("out");
  weir::TestDriver driver(app);
  driver.push("in", "a", "x");
  driver.push("in", "a", std::string("y"));
  EXPECT_EQ((driver.read<std::string, std::int64_t>("out")), (Counts{{"a", 1}, {"a", 2}}));
  EXPECT_TRUE(driver.read("out").empty());
}

}  // namespace
