#include "transport/kafka/identity.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <vector>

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

TEST(Identity, AGivenFolderHoldsTheStateOfOneProcessAtATime) {
  const Scratch scratch;
  const Options options{.group = "g", .state_dir = scratch.path()};
  const auto free_stores = [&] {
    std::vector<std::filesystem::path> stores;
    visit_free_stores(options, [&](const std::filesystem::path& store) { stores.push_back(store); });
    return stores;
  };
  const std::filesystem::path store = scratch.path() / "state" / "g";
  {
    const Identity first(options, /*has_state=*/true);
    EXPECT_EQ(first.store(), store);
    std::filesystem::create_directories(store);
    EXPECT_THROW(Identity(options, /*has_state=*/true), RunError);
    EXPECT_EQ(Identity(options).store(), std::nullopt);
    EXPECT_TRUE(free_stores().empty());
  }
  EXPECT_EQ(free_stores(), std::vector{store});
  EXPECT_EQ(Identity(options, /*has_state=*/true).store(), store);
}

TEST(Identity, AGroupNamesOneFolder) {
  EXPECT_EQ(folder_name("orders.v2-a_b"), "orders.v2-a_b");
  EXPECT_EQ(folder_name("../x y%"), "%2E.%2Fx%20y%25");
}

}  // namespace
}  // namespace weir::kafka
