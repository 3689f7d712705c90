#include "transport/kafka/client.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/log.hpp"

namespace weir::kafka {
namespace {

/// Keeps librdkafka from finishing a handle's destruction, as a lost reference does.
struct Obstacle {
  std::atomic<bool> is_lifted = false;
  std::atomic<bool> is_passed = false;

  static rd_kafka_resp_err_t meet(rd_kafka_t* /*handle*/, void* self) {
    auto& obstacle = *static_cast<Obstacle*>(self);
    obstacle.is_lifted.wait(false);
    obstacle.is_passed = true;
    obstacle.is_passed.notify_all();
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  }
};

class ClosingClient : public testing::Test {
 protected:
  void open(Obstacle& obstacle) {
    client.emplace(RD_KAFKA_PRODUCER, Properties{{"client.id", name}}, diagnostics);
    ASSERT_EQ(rd_kafka_interceptor_add_on_destroy(client->get(), "obstacle", Obstacle::meet, &obstacle),
              RD_KAFKA_RESP_ERR_NO_ERROR);
  }

  [[nodiscard]] bool has_warned() const {
    return std::ranges::any_of(log::recent_warnings(), [&](const log::Entry& entry) {
      return entry.message.contains(name) && entry.message.contains("does not close");
    });
  }

  std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  Settings settings{{.brokers = "b:1", .group = "g"}};
  Diagnostics diagnostics{settings};
  std::optional<Client> client;
};

TEST_F(ClosingClient, IsAwaited) {
  Obstacle obstacle{.is_lifted = true};
  open(obstacle);
  client.reset();
  EXPECT_TRUE(obstacle.is_passed);
  EXPECT_FALSE(has_warned());
}

TEST_F(ClosingClient, IsLeftBehindIfItHangs) {
  static Obstacle obstacle;  // its thread outlasts the test
  obstacle.is_lifted = obstacle.is_passed = false;
  open(obstacle);
  client.reset();
  EXPECT_FALSE(obstacle.is_passed);
  EXPECT_TRUE(has_warned());

  obstacle.is_lifted = true;
  obstacle.is_lifted.notify_all();
  obstacle.is_passed.wait(false);
}

}  // namespace
}  // namespace weir::kafka
