#include "transport/kafka/member_names.hpp"

#include <gtest/gtest.h>

namespace weir::kafka {
namespace {

/// Topics a and b, in one stage or in two.
Layout two_topics(bool are_joined, int partitions = 2) {
  Layout layout;
  for (const std::string name : {"a", "b"}) {
    layout.topics.push_back({.name = name,
                             .partitions = partitions_of(name, partitions),
                             .is_consumed = true,
                             .is_lead = name == "a" || !are_joined});
  }
  std::vector<runtime::Stage>& stages = layout.wiring.placement.stages;
  stages.resize(are_joined ? 1 : 2);
  stages.front().inputs.push_back(0);
  stages.back().inputs.push_back(1);
  return layout;
}

TEST(MemberNames, TellHowTopicsAreGroupedIntoStages) {
  const Layout apart = two_topics(/*are_joined=*/false);
  const Layout joined = two_topics(/*are_joined=*/true);
  const std::string instance = "pod-0.eu-west";
  EXPECT_NE(member_name(instance, apart, 0), member_name(instance, joined, 0));
  EXPECT_TRUE(shares_stages(member_name(instance, joined, 11), joined));
  EXPECT_FALSE(shares_stages(member_name(instance, joined, 0), apart));
  EXPECT_FALSE(shares_stages(member_name(instance, apart, 0), joined));

  const Layout grown = two_topics(/*are_joined=*/false, 3);
  EXPECT_NE(member_name(instance, grown, 0), member_name(instance, apart, 0));
  EXPECT_TRUE(shares_stages(member_name(instance, grown, 0), apart));
}

}  // namespace
}  // namespace weir::kafka
