#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <new>
#include <sstream>

#include "library/fixtures.hpp"
#include "library/thrown.hpp"

namespace {

using namespace std::chrono_literals;
using namespace fixtures;

class Running : public testing::Test {
 protected:
  struct Ended {
    int status = 0;
    std::string output;
    std::string log;
  };

  void SetUp() override { std::filesystem::create_directory(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return (folder_ / name).string(); }
  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(path(name)) << text;
    return path(name);
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path(name)).rdbuf();
    return text.str();
  }
  [[nodiscard]] std::string sales() const {
    return write("in.jsonl", "{\"shop\":\"a\",\"cents\":1}\n{\"shop\":\"b\",\"cents\":200}\nbroken\n");
  }

  static weir::App large_sales() {
    weir::App app("large");
    app.stream<Sale>("in").filter([](const Sale& sale) { return sale.cents > 100; }).to("out");
    return app;
  }

  static Ended main_of(const weir::App& app, const Lines& arguments) {
    std::vector<const char*> words = {"program"};
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = app.main(static_cast<int>(words.size()), words.data());
    return {status, testing::internal::GetCapturedStdout(), testing::internal::GetCapturedStderr()};
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("weir-running-" + std::to_string(getpid()));
};

TEST_F(Running, RunGivesCountsAndPrintsNothing) {
  testing::internal::CaptureStderr();
  const weir::Summary summary = large_sales().run({.inputs = {{"in", sales()}}, .output_dir = path("out")});
  EXPECT_FALSE(testing::internal::GetCapturedStderr().contains("read 3 records"));
  EXPECT_EQ(summary, (weir::Summary{.read = 3, .written = 1, .dead_letters = 1}));
  EXPECT_EQ(read("out/out.jsonl"), "{\"shop\":\"b\",\"cents\":200,\"note\":null}\n");
  EXPECT_TRUE(read("out/large-dead-letters.jsonl").contains("broken"));
}

TEST_F(Running, RunThrowsOnlyThePublicError) {
  const auto error_of = [&](weir::RunOptions options) {
    options.output_dir = path("out");
    return thrown_by([&] { large_sales().run(options); });
  };
  EXPECT_TRUE(error_of({.inputs = {{"in", path("absent")}}}).contains("absent"));
  EXPECT_TRUE(error_of({.inputs = {{"in", sales()}}, .fail_on_error = true}).starts_with("bad record"));
  EXPECT_TRUE(error_of({.until_end = true}).starts_with("--until-end requires --brokers"));
  EXPECT_TRUE(error_of({.settings = {{"linger.ms", "1"}}}).contains("requires --brokers"));
  EXPECT_TRUE(error_of({.workers = 0}).starts_with("--workers"));
}

TEST_F(Running, ALackOfMemoryEndsTheRunAndIsNoDeadLetter) {
  weir::App app("app");
  app.stream<Sale>("in").filter([](const Sale&) -> bool { throw std::bad_alloc(); }).to("out");
  const Ended ended = main_of(app, {"--input", "in=" + sales(), "--output-dir", path("out")});
  EXPECT_EQ(ended.status, 1);
  EXPECT_TRUE(ended.log.contains("memory")) << ended.log;
  EXPECT_FALSE(std::filesystem::exists(path("out/app-dead-letters.jsonl")));
}

TEST_F(Running, AStoppedRunOnFilesLeavesNoOutput) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_THROW(
      large_sales().run({.inputs = {{"in", sales()}}, .output_dir = path("out"), .stop = source.get_token()}),
      weir::Error);
  EXPECT_FALSE(std::filesystem::exists(path("out/out.jsonl")));
}

TEST_F(Running, MainHasTheFlagsSummaryAndStatusesOfWeirRun) {
  const Lines files = {"--input", "in=" + sales(), "--output-dir", path("out"), "--group", "other"};
  const Ended finished = main_of(large_sales(), files);
  EXPECT_EQ(finished.status, 0);
  EXPECT_TRUE(finished.log.starts_with("read 3 records")) << finished.log;
  EXPECT_TRUE(read("out/other-dead-letters.jsonl").contains("broken"));

  Lines strict = files;
  strict.emplace_back("--on-error=fail");
  EXPECT_EQ(main_of(large_sales(), strict).status, 1);

  const Ended misused = main_of(large_sales(), {"--inptu"});
  EXPECT_EQ(misused.status, 2);
  EXPECT_EQ(misused.log, "error: unknown option \"--inptu\"\n  hint: did you mean \"--input\"?\n");
  EXPECT_EQ(main_of(large_sales(), {"word"}).log,
            "error: unexpected argument \"word\"\n  hint: see library_tests --help\n");
}

TEST_F(Running, MainShowsHelpAndThePlan) {
  const Ended help = main_of(large_sales(), {"--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_TRUE(help.output.contains("library_tests [OPTIONS]") && help.output.contains("--brokers"))
      << help.output;
  EXPECT_EQ(main_of(large_sales(), {"--check"}).output, large_sales().describe());
  EXPECT_TRUE(large_sales().describe().contains("filter"));
}

TEST_F(Running, MainGivesTheProgramItsSignalHandlersBack) {
  ASSERT_EQ(main_of(large_sales(), {"--input", "in=" + sales(), "--output-dir", path("out")}).status, 0);
  EXPECT_EQ(std::signal(SIGTERM, SIG_DFL), SIG_DFL);
}

TEST_F(Running, AMistakeInSqlShowsItsPlaceInItsOwnScript) {
  weir::App app("test");
  app.sql("CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON');");
  app.sql_file(write("a.sql", "\nSELECT zzz FROM s;"));
  const std::string place = "\n  " + path("a.sql") + ":2:8\n  2 | SELECT zzz FROM s;\n    |        ^^^";
  const Ended ended = main_of(app, {"--check"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_TRUE(ended.log.starts_with("error: ") && ended.log.contains(place + '\n')) << ended.log;
  EXPECT_TRUE(thrown_by([&] { app.run(); }).contains(place));
}

TEST_F(Running, PathsInAScriptAreRelativeToItAndItIsNeverOverwritten) {
  ASSERT_FALSE(write("n.json", R"({"type": "object", "properties": {"n": {"type": "integer"}}})").empty());
  weir::App app = large_sales();
  app.sql_file(write(
      "a.sql", "CREATE STREAM s WITH (KAFKA_TOPIC='in', VALUE_FORMAT='JSON', VALUE_SCHEMA_FILE='n.json');"));
  EXPECT_TRUE(app.describe().contains("n.json"));
  EXPECT_THROW(
      app.run({.inputs = {{"in", sales()}}, .outputs = {{"out", path("a.sql")}}, .output_dir = path("out")}),
      weir::Error);
  EXPECT_TRUE(thrown_by([&] { app.sql_file(path("absent.sql")); }).contains("absent.sql"));
}

TEST_F(Running, HintsSpeakTheBuildersWords) {
  weir::App app("test");
  app.stream<Sale>("in")
      .group_by([](const Sale& sale) { return sale.shop; })
      .windowed_by(weir::tumbling(1s).final_results())
      .count()
      .to("out");
  const Ended ended = main_of(app, {"--input", "in=" + sales(), "--output-dir", path("out")});
  EXPECT_EQ(ended.status, 2);
  EXPECT_TRUE(ended.log.contains(".idle_timeout") && ended.log.contains(".time_field")) << ended.log;
}

}  // namespace
