#include "transport/kafka/identity.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "base/error.hpp"
#include "kafka/scratch.hpp"

namespace weir::kafka {
namespace {

TEST(Identity, LiveProcessesDifferAndASuccessorTakesTheFreeName) {
  const Scratch scratch;
  const Options options{.group = "g", .state_dir = scratch.path() / "new"};
  std::optional<Identity> first(options);
  const Identity second(options);
  const std::string freed = first->name();
  EXPECT_NE(freed, second.name());
  first.reset();
  EXPECT_EQ(Identity(options).name(), freed);
}

TEST(Identity, ATornSlotIsFilledAgainAndANewerOneIsLeftAlone) {
  const Scratch scratch;
  const Options options{.group = "g", .state_dir = scratch.path()};
  std::ofstream(scratch.path() / "instance-0") << "weir-instance 1 ab";
  const std::string name = Identity(options).name();
  EXPECT_EQ(name.size(), 16U);
  EXPECT_EQ(Identity(options).name(), name);

  std::ofstream(scratch.path() / "instance-0") << "weir-instance 2 ab\n";
  EXPECT_THROW(Identity{options}, RunError);
}

TEST(Identity, AGivenNameNeedsNoFolder) {
  const Scratch scratch;
  std::ofstream(scratch.path() / "file") << "in the way";
  Options options{.group = "g", .state_dir = scratch.path() / "file" / "state"};
  EXPECT_THROW(Identity{options}, RunError);
  options.instance_id = "pod-0";
  EXPECT_EQ(Identity(options).name(), "pod-0");
  for (const std::string& bad : {std::string(), std::string("a b"), std::string(201, 'a')}) {
    options.instance_id = bad;
    EXPECT_THROW(Identity{options}, UsageError) << bad;
  }
}

TEST(Identity, AGroupNamesOneFolder) {
  EXPECT_EQ(folder_name("orders.v2-a_b"), "orders.v2-a_b");
  EXPECT_EQ(folder_name("../x y%"), "%2E.%2Fx%20y%25");
}

}  // namespace
}  // namespace weir::kafka
