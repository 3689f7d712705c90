#include "transport/kafka/settings.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "base/error.hpp"
#include "kafka/scratch.hpp"

namespace weir::kafka {
namespace {

constexpr BatchLimits usual{.smallest = 1'048'588, .largest = 1'048'588};

Settings with(std::vector<std::string> settings, Guarantee guarantee = Guarantee::exactly_once) {
  return Settings({.brokers = "b:1", .group = "g", .guarantee = guarantee, .settings = std::move(settings)});
}

std::string refusal(const Options& options) {
  try {
    const Settings settings(options);
  } catch (const UsageError& error) {
    return std::string(error.what()) + "\n" + error.hint();
  }
  return "accepted";
}

TEST(Settings, RefusalsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"enable.auto.commit=true", "weir commits offsets itself"},
      {"isolation.level=read_uncommitted", "aborted transactions"},
      {"transactional.id=mine", "--instance-id"},
      {"group.id=g", "--group"},
      {"partitioner=consistent", "Java clients"},
      {"acks=1", "could be lost"},
      {"group.protocol=consumer", "classic"},
      {"lingr.ms=5", "no setting \"lingr.ms\""},
      {"session.timout.ms=5", "did you mean \"session.timeout.ms\""},
      {"linger.ms=soon", "queue.buffering.max.ms"},
      {"linger.ms", "expected key=value"},
  };
  for (const auto& [setting, expected] : cases) {
    const std::string message = refusal({.brokers = "b:1", .group = "g", .settings = {setting}});
    EXPECT_TRUE(message.contains(expected)) << setting << ": " << message;
  }
}

TEST(Settings, ReservedOnesMayRepeatWeirsValue) {
  const Settings settings = with({"acks=-1", "isolation.level=read_committed", "enable.auto.commit=false"});
  EXPECT_EQ(settings.for_producer("m", usual).at("request.required.acks"), "all");
}

TEST(Settings, SecretsStayOutOfMessages) {
  for (const std::string line :
       {"hunter2", "sasl.password hunter2", "Xhunter2+Q==", "sasl.pasword=hunter2"}) {
    const std::string message = refusal({.brokers = "b:1", .group = "g", .settings = {line}});
    EXPECT_NE(message, "accepted");
    EXPECT_FALSE(message.contains("hunter2")) << message;
  }
  const Settings settings = with({"sasl.password=hunter2", "sasl.oauthbearer.config=a=one b=two"});
  EXPECT_EQ(settings.redact("hunter2, hunter2 at b=two"), "[redacted], [redacted] at [redacted]");
}

TEST(Settings, TokensAndPasswordsInUrlsAreRedacted) {
  const Settings settings = with({"sasl.oauthbearer.token.endpoint.url=https://id:pw1@login.example/a@b"});
  EXPECT_EQ(settings.redact("id:pw1@ gave \"eyJhbGciOiJub25lIn0.eyJzdWIiOiJ3In0.c2ln\" for keyJ"),
            "id:[redacted]@ gave \"[redacted]\" for keyJ");
  EXPECT_EQ(settings.redact("topic surveyJanuary-responses-2026"), "topic surveyJanuary-responses-2026");
}

TEST(Settings, ALoginThatCannotWorkIsRefused) {
  const auto with_sasl = [](const std::string& setting) {
    return refusal({.brokers = "b:1", .group = "g", .settings = {"security.protocol=sasl_ssl", setting}});
  };
  EXPECT_TRUE(with_sasl("sasl.password=x").contains("needs sasl.mechanism"));
  EXPECT_TRUE(with_sasl("sasl.mechanism=OAUTHBEARER").contains("a way to get tokens"));
}

TEST(Settings, CommandLineOverridesTheFileAndBrokersOverridesBoth) {
  const Scratch scratch;
  const auto file = scratch.path() / "kafka.properties";
  std::ofstream(file) << "# note\r\n\r\nmetadata.broker.list=other:2\r\n client.id = a=b \r\nlinger.ms=1";
  const Settings settings(
      {.brokers = "b:1", .group = "g", .config_file = file, .settings = {"queue.buffering.max.ms=7"}});
  const Properties producer = settings.for_producer("m", usual);
  EXPECT_EQ(producer.at("bootstrap.servers"), "b:1");
  EXPECT_FALSE(producer.contains("metadata.broker.list"));
  EXPECT_EQ(producer.at("client.id"), "a=b");
  EXPECT_EQ(producer.at("linger.ms"), "7");

  std::ofstream(file) << "linger.ms=1\nnonsense\n";
  EXPECT_TRUE(refusal({.brokers = "b:1", .group = "g", .config_file = file}).contains("line 2"));
}

TEST(Settings, ProducerFitsItsTopics) {
  const Properties producer =
      with({"message.max.bytes=2000", "queue.buffering.max.kbytes=1", "batch.size=9000"})
          .for_producer("m", {.smallest = 5'000, .largest = 8'000'000});
  EXPECT_EQ(producer.at("batch.size"), "5000");
  EXPECT_GT(find_number(producer, "message.max.bytes"), 8'000'000);
  EXPECT_GT(find_number(producer, "queue.buffering.max.kbytes"), 8'000'000 / 1024);
}

TEST(Settings, QueuesShrinkWithTheMemoryBudgetUnlessTheUserSizesThem) {
  const auto sized = [](std::size_t mebibytes, std::vector<std::string> settings = {}) {
    return Settings({.brokers = "b:1", .group = "g", .settings = std::move(settings)}, mebibytes << 20U);
  };
  for (const char* key : {"queued.max.messages.kbytes", "queued.min.messages"}) {
    EXPECT_LT(find_number(sized(64).for_consumer("m"), key), find_number(sized(4096).for_consumer("m"), key));
    EXPECT_EQ(sized(64).for_reader().at(key), sized(64).for_consumer("m").at(key));
  }
  for (const char* key : {"queue.buffering.max.kbytes", "queue.buffering.max.messages"}) {
    EXPECT_LT(find_number(sized(64).for_producer("m", usual), key),
              find_number(with({}).for_producer("m", usual), key));
  }
  // librdkafka refuses a fetch that is smaller than its message.max.bytes.
  EXPECT_GE(find_number(sized(1).for_consumer("m"), "fetch.max.bytes"), 1'000'000);
  EXPECT_EQ(sized(16, {"fetch.message.max.bytes=8000000"}).for_reader().at("fetch.max.bytes"), "8000000");
  EXPECT_EQ(sized(16, {"queued.min.messages=77777"}).for_consumer("m").at("queued.min.messages"), "77777");
}

TEST(Settings, OnlyExactlyOnceIsTransactional) {
  EXPECT_EQ(with({}).for_producer("m-0", usual).at("transactional.id"), "g-m-0");
  const Properties producer = with({}, Guarantee::at_least_once).for_producer("m-0", usual);
  EXPECT_FALSE(producer.contains("transactional.id"));
  EXPECT_EQ(producer.at("enable.idempotence"), "true");
}

TEST(Settings, NewGroupsStartEarliestButLostOffsetsAreAnError) {
  EXPECT_EQ(with({}).start_policy(), StartPolicy::earliest);
  EXPECT_EQ(with({}).for_consumer("m").at("auto.offset.reset"), "error");
  EXPECT_EQ(with({"auto.offset.reset=end"}).start_policy(), StartPolicy::latest);
  EXPECT_EQ(with({"auto.offset.reset=error"}).start_policy(), StartPolicy::refuse);
  EXPECT_EQ(with({}).start_policy("latest"), StartPolicy::latest);
  EXPECT_EQ(with({"auto.offset.reset=earliest"}).start_policy("latest"), StartPolicy::earliest);
}

}  // namespace
}  // namespace weir::kafka
