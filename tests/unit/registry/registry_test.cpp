#include "formats/registry/registry.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "base/error.hpp"
#include "formats/registry/limits.hpp"
#include "registry/loopback_server.hpp"

namespace weir::formats::registry {
namespace {

namespace fs = std::filesystem;
using test::LoopbackServer;
using Request = LoopbackServer::Request;
using Reply = LoopbackServer::Reply;

Reply found() { return {.body = R"({"id":7,"version":2,"schema":"\"int\""})"}; }
Reply missing() { return {.status = 404, .body = R"({"error_code":40403,"message":"Schema not found"})"}; }
auto always(Reply reply) {
  return [reply = std::move(reply)](const Request& /*request*/) { return reply; };
}

SchemaText with_import(const std::string& text) {
  const SchemaText common{.language = Language::protobuf,
                          .text = R"(syntax = "proto3"; message Money { int64 cents = 1; })"};
  return {.language = Language::protobuf,
          .text = text,
          .references = {{.name = "shop/money.proto", .schema = std::make_shared<SchemaText>(common)}}};
}

template <class Failure>
std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& error) {
    return error.what() + ("; " + error.hint());
  }
  return "no failure";
}

std::shared_ptr<Registry> impatient(const std::string& url, const Settings& settings = {}) {
  std::shared_ptr<Registry> registry = open(url, settings);
  registry->set_patience([] { return false; });
  return registry;
}

std::shared_ptr<Registry> patient(const std::string& url, const Settings& settings = {}) {
  std::shared_ptr<Registry> registry = open(url, settings);
  registry->set_patience([] { return true; });
  return registry;
}

bool holds(std::string_view whole, std::string_view part) { return whole.contains(part); }
#define EXPECT_HAS(text, part) EXPECT_PRED2(holds, text, part)

TEST(MemoryRegistry, GivesOneIdToOneSchemaAndCountsVersionsBySubject) {
  const auto registry = make_memory_registry();
  EXPECT_FALSE(registry->by_id(1));
  EXPECT_FALSE(registry->latest("a"));
  EXPECT_EQ(registry->id_for("a", {.text = "x"}), 1);
  EXPECT_EQ(registry->id_for("a", {.text = "y"}), 2);
  EXPECT_EQ(registry->id_for("a", {.text = "x"}), 1);
  EXPECT_EQ(registry->id_for("b", {.text = "y"}), 2);
  EXPECT_EQ(registry->latest("a")->version, 2);
  EXPECT_EQ(registry->latest("b")->version, 1);

  registry->put("c", with_import("z"), 3);
  EXPECT_EQ(registry->latest("shop/money.proto")->id, 4);
  EXPECT_EQ(registry->by_id(3)->schema->references.at(0).subject, "shop/money.proto");
}

TEST(RestRegistry, WaitsOutEveryKindOfOutage) {
  for (const Reply& outage : std::vector<Reply>{
           {.status = LoopbackServer::hang_up},
           {.status = 500, .body = R"({"error_code":50001,"message":"store"})"},
           {.status = 503},
           {.status = 401},
           {.status = 403, .body = R"({"error_code":40301})"},
           {.status = 429},
           {.status = 404, .body = R"({"error_code":404,"message":"HTTP 404 Not Found"})"},
           {.status = 404, .body = "<html>"},
           {.status = 200, .body = "<html>Sign in</html>"},
       }) {
    std::atomic<int> calls = 0;
    LoopbackServer server([&](const Request&) { return ++calls <= 2 ? outage : found(); });
    EXPECT_EQ(patient(server.url())->by_id(7)->schema->text, "\"int\"") << outage.status;
    EXPECT_EQ(calls, 3);
  }
}

TEST(RestRegistry, GivesUpWithTheReasonAndNoSecret) {
  LoopbackServer server(always({.status = 401, .body = R"({"message":"s3cret is wrong"})"}));
  const std::string message =
      failure_of<RunError>([&] { std::ignore = impatient("http://me:s3cret@" + server.host())->by_id(7); });
  EXPECT_HAS(message, server.url() + "/schemas/ids/7: HTTP 401, *** is wrong; check basic.auth.user.info");
  EXPECT_FALSE(message.contains("s3cret"));
}

TEST(RestRegistry, GivesUpDuringATransfer) {
  LoopbackServer server(always({.status = LoopbackServer::stay_silent}));
  EXPECT_HAS(failure_of<RunError>([&] { std::ignore = impatient(server.url())->by_id(7); }),
             "has not answered");
}

TEST(RestRegistry, FollowsNoRedirect) {
  LoopbackServer elsewhere(always(found()));
  LoopbackServer server(always({.status = 307, .headers = "Location: " + elsewhere.url() + "/\r\n"}));
  EXPECT_HAS(failure_of<RunError>([&] { std::ignore = impatient(server.url())->by_id(7); }), "redirects");
  EXPECT_TRUE(elsewhere.requests().empty());
}

TEST(RestRegistry, KeepsToTheUrlThatAnswers) {
  LoopbackServer down(always({.status = 503}));
  LoopbackServer up(always(found()));
  const auto registry = patient(down.url() + ", " + up.url() + "/apis/ccompat/");
  EXPECT_TRUE(registry->by_id(7) && registry->by_id(8) && registry->by_id(7));
  EXPECT_EQ(down.requests().size(), 1U);
  ASSERT_EQ(up.requests().size(), 2U);
  EXPECT_EQ(up.requests()[1].line, "GET /apis/ccompat/schemas/ids/8");
}

TEST(RestRegistry, SendsCredentials) {
  LoopbackServer server(always(found()));
  const auto head_with = [&](const std::string& user_info, const Settings& settings) {
    EXPECT_TRUE(patient("http://" + user_info + server.host(), settings)->by_id(7));
    return server.requests().back().head;
  };
  EXPECT_FALSE(head_with("", {}).contains("Authorization"));
  EXPECT_HAS(head_with("a:b%40@", {}), "Authorization: Basic YTpiQA==\r");
  EXPECT_HAS(head_with("", {{"basic.auth.user.info", "a:b@"}}), "Authorization: Basic YTpiQA==\r");
  EXPECT_HAS(head_with("x:y@", {{"ksql.schema.registry.basic.auth.user.info", "a:b@"}}), "Basic YTpiQA==\r");
  EXPECT_HAS(head_with("", {{"bearer.auth.token", "t0k"},
                            {"bearer.auth.logical.cluster", "lsrc-1"},
                            {"bearer.auth.identity.pool.id", "pool-2"}}),
             "Bearer t0k\r\ntarget-sr-cluster: lsrc-1\r\nConfluent-Identity-Pool-Id: pool-2\r");
}

TEST(RestRegistry, RefusesBadSettingsWithoutShowingSecrets) {
  struct Case {
    std::string location;
    Settings settings;
    std::string expected;
  };
  const std::string url = "https://127.0.0.1";
  for (const Case& each : std::vector<Case>{
           {"ftp://me:s3cret@127.0.0.1", {}, "URL number 1 is not of the form"},
           {url + ",http://me:s3cret/x@127.0.0.1", {}, "URL number 2 is not of the form"},
           {"me:s3cret@127.0.0.1", {}, "neither a folder nor a URL"},
           {url, {{"basic.auth.user.info", "s3cret"}}, "USER:PASSWORD"},
           {url, {{"basic.auth.userinfo", "a:s3cret"}}, R"(did you mean "basic.auth.user.info")"},
           {url, {{"bearer.auth.token", "s3cret\r\nX: y"}}, "printable"},
           {url, {{"bearer.auth.token", "s3cret"}, {"basic.auth.user.info", "a:b"}}, "keep one"},
           {url, {{"bearer.auth.credentials.source", "OAUTHBEARER"}}, "STATIC_TOKEN"},
           {url, {{"schema.registry.ssl.truststore.type", "JKS"}}, "can only be PEM"},
           {url, {{"schema.registry.ssl.ca.location", "no-such.pem"}}, "cannot read"},
       }) {
    const std::string message = failure_of<UsageError>([&] { open(each.location, each.settings); });
    EXPECT_HAS(message, each.expected);
    EXPECT_FALSE(message.contains("s3cret")) << message;
  }
  EXPECT_TRUE(is_registry_setting("schema.registry.ssl.ca.location"));
  EXPECT_FALSE(is_registry_setting("ssl.ca.location"));
}

TEST(RestRegistry, RemembersAnUnknownIdOnlyForAWhile) {
  std::atomic<bool> is_registered = false;
  LoopbackServer server([&](const Request&) { return is_registered ? found() : missing(); });
  const auto registry = patient(server.url());
  for (int i = 0; i < 1000; ++i) EXPECT_FALSE(registry->by_id(7));
  EXPECT_LT(server.requests().size(), 100U);
  is_registered = true;
  std::this_thread::sleep_for(limits::unknown_id_memory + std::chrono::milliseconds(1));
  EXPECT_TRUE(registry->by_id(7));
}

TEST(RestRegistry, TellsARegistryWithoutGuidsFromAWrongUrl) {
  const std::string guid = "0123456789abcdef";
  LoopbackServer older([](const Request& request) {
    return request.line.contains("guids") ? Reply{.status = 404} : missing();
  });
  EXPECT_FALSE(patient(older.url())->by_guid(guid));
  EXPECT_EQ(older.requests().front().line, "GET /schemas/guids/30313233-3435-3637-3839-616263646566");
  LoopbackServer wrong(always({.status = 404}));
  EXPECT_THROW(std::ignore = impatient(wrong.url())->by_guid(guid), RunError);
}

TEST(RestRegistry, RefusesSchemasThatCanNeverBeUsed) {
  const auto referring_to = [](int version) {
    return Reply{
        .body = fmt::format(R"({{"schema":"x","references":[{{"name":"n","subject":"s","version":{}}}]}})",
                            version)};
  };
  const auto failure = [](const std::function<Reply(const Request&)>& answer) {
    LoopbackServer server(answer);
    return failure_of<UsageError>([&] { std::ignore = patient(server.url())->by_id(7); });
  };
  int calls = 0;
  EXPECT_HAS(failure([&](const Request&) { return ++calls == 1 ? referring_to(1) : missing(); }),
             "is not in the registry");
  EXPECT_HAS(failure([&](const Request&) { return referring_to(++calls); }), "100 levels");
  EXPECT_HAS(failure(always(referring_to(1))), "refers back to itself");
  EXPECT_HAS(failure(always({.body = R"({"schema":"x","schemaType":"XSD"})"})), "\"XSD\"");
  EXPECT_HAS(failure(always({.body = std::string(limits::registry_answer_bytes + 1, ' ')})), "32 MiB");
}

TEST(RestRegistry, LooksUpBeforeRegisteringAndRegistersReferencesFirst) {
  LoopbackServer server([](const Request& request) {
    if (request.line == "POST /subjects/shop%2Fmoney.proto") return found();
    return request.line.ends_with("/versions") ? Reply{.body = R"({"id":9,"version":1})"} : missing();
  });
  const auto registry = patient(server.url());
  EXPECT_EQ(registry->id_for("t-value", with_import("m")), 9);
  EXPECT_EQ(registry->id_for("t-value", with_import("m")), 9);
  const std::vector<Request> requests = server.requests();
  ASSERT_EQ(requests.size(), 3U);
  EXPECT_EQ(requests[1].line, "POST /subjects/t-value");
  EXPECT_EQ(requests[2].line, "POST /subjects/t-value/versions");
  EXPECT_EQ(requests[2].body, R"({"schemaType":"PROTOBUF","references":[{"name":"shop/money.proto",)"
                              R"("subject":"shop/money.proto","version":2}],"schema":"m"})");
}

TEST(RestRegistry, EndsTheRunWhenASchemaIsRefused) {
  for (const int status : {409, 422}) {
    LoopbackServer server([&](const Request& request) {
      return request.line.ends_with("/versions")
                 ? Reply{.status = status, .body = R"({"message":"no id field"})"}
                 : missing();
    });
    EXPECT_HAS(failure_of<RunError>([&] { patient(server.url())->id_for("t", {.text = "x"}); }),
               "no id field");
  }
}

class FolderRegistry : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
  }

  fs::path folder = fs::temp_directory_path() / fmt::format("weir-schemas-{}", getpid());
};

TEST_F(FolderRegistry, KeepsWhatRunsRegister) {
  const auto one = open(folder, {});
  const auto other = open(folder, {});
  EXPECT_EQ(one->id_for("..", with_import("m")), 2);
  EXPECT_EQ(other->id_for("b", {.text = "x"}), 3);
  EXPECT_TRUE(fs::exists(folder / "subjects/%2E./1.json"));

  const auto later = open(folder, {});
  EXPECT_EQ(later->id_for("..", with_import("m")), 2);
  EXPECT_HAS(later->by_id(2)->schema->references.at(0).schema->text, "Money");
  EXPECT_EQ(later->latest("b")->id, 3);
  EXPECT_FALSE(later->by_id(4));
}

TEST_F(FolderRegistry, HoldsCopiesUnderTheirIds) {
  const auto source = make_memory_registry();
  source->put("t-value", {.text = "old"}, 20);
  source->put("t-value", with_import("m"), 21);
  const auto copier = make_copier(source, folder / "new");
  EXPECT_TRUE(copier->copy_id(21) && copier->copy_latest("t-value") && copier->copy_id(21));
  EXPECT_FALSE(copier->copy_id(99) || copier->copy_latest("none"));
  LoopbackServer server(always(found()));
  EXPECT_TRUE(make_copier(patient(server.url()), folder / "new")->copy_guid("0123456789abcdef"));

  const auto copy = open(folder / "new", {});
  EXPECT_FALSE(copy->by_id(20));
  EXPECT_EQ(copy->latest("t-value")->version, 2);
  EXPECT_HAS(copy->by_id(21)->schema->references.at(0).schema->text, "Money");
  EXPECT_EQ(copy->by_guid("0123456789abcdef")->schema->text, "\"int\"");
  EXPECT_HAS(failure_of<RunError>([&] { make_copier(patient(server.url()), folder / "new")->copy_id(21); }),
             "21.json: that file holds another");
}

TEST_F(FolderRegistry, NamesWhatIsWrong) {
  EXPECT_HAS(failure_of<UsageError>([&] { open(folder / "none", {}); }), "neither a folder nor a URL");
  for (const auto& [name, text, expected] : std::vector<std::array<std::string, 3>>{
           {"weir-schemas", "2\n", R"(has layout "2")"},
           {"ids/1.json", R"({"schema":)", "ids/1.json is not valid JSON"},
           {"ids/1.json", R"({"type":"record"})", R"(needs a "schema" string)"},
           {"ids/one.json", R"({"schema":"x"})", "named by its number"},
           {"subjects/s/1.json", R"({"schema":"x"})", R"(needs an "id")"},
       }) {
    write(name, text);
    EXPECT_HAS(failure_of<UsageError>([&] { open(folder, {}); }), expected);
    fs::remove(folder / name);
  }
}

}  // namespace
}  // namespace weir::formats::registry
