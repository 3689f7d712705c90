// Runs the official JSON Schema test suite, when a copy of it lies beside the repository.

#include <filesystem>
#include <map>

#include "base/limits.hpp"
#include "base/text_file.hpp"
#include "json/writer.hpp"
#include "jsonschema/support.hpp"

namespace weir::jsonschema {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view suite = "../shared/conformance/json-schema";

struct DraftSuite {
  const char* folder;
  Draft draft;
  std::size_t required_cases;
};

void PrintTo(const DraftSuite& draft, std::ostream* out) { *out << draft.folder; }

/// How many cases of each optional file fail. docs/json-schema.md says why.
std::map<std::string, std::size_t> known_failures(Draft draft) {
  std::map<std::string, std::size_t> failures;
  if (draft >= Draft::draft7)
    failures = {{"optional/format/hostname.json", 23}, {"optional/format/idn-hostname.json", 10}};
  if (draft == Draft::draft7) failures["optional/content.json"] = 4;
  return failures;
}

struct Outcome {
  std::size_t cases = 0;
  std::map<std::string, std::size_t> failures;
  std::string log;
};

void run_file(const fs::path& file, const std::string& name, const Options& options, Outcome& outcome) {
  const std::string text = read_text_file(file, "test file", limits::schema_bytes);
  json::Parser parser;
  const json::Value groups = parser.parse(text).value();
  for (const json::Value group : groups.elements()) {
    std::string schema;
    json::append_value(schema, group.find("schema").value());
    std::optional<Validator> validator;
    const std::string compiled = refusal([&] { validator.emplace(compile(schema, options)); });
    for (const json::Value test : group.find("tests")->elements()) {
      ++outcome.cases;
      const std::optional<Violation> violation =
          validator ? validator->check(test.find("data").value()) : Violation{.message = compiled};
      if (validator && violation.has_value() != test.find("valid")->boolean()) continue;
      ++outcome.failures[name];
      outcome.log += name + ": " + std::string(group.find("description")->text()) + ": " +
                     std::string(test.find("description")->text()) + ": " +
                     (violation ? violation->message : "valid") + "\n";
    }
  }
}

class Conformance : public testing::TestWithParam<DraftSuite> {
 protected:
  void SetUp() override {
    if (!fs::exists(suite)) GTEST_SKIP() << "there is no copy of the official test suite at " << suite;
  }

  static Outcome run(bool optional) {
    const fs::path folder = fs::path(suite) / "tests" / GetParam().folder;
    Outcome outcome;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      const std::string name = entry.path().lexically_relative(folder);
      if (!entry.is_regular_file() || name.starts_with("optional/") != optional) continue;
      run_file(entry.path(), name,
               {.default_draft = GetParam().draft,
                .assert_formats = name.starts_with("optional/format/"),
                .reference_folders = {{"http://localhost:1234/", fs::path(suite) / "remotes"}}},
               outcome);
    }
    RecordProperty("cases", std::to_string(outcome.cases));
    return outcome;
  }
};

TEST_P(Conformance, EveryRequiredCasePasses) {
  const Outcome outcome = run(/*optional=*/false);
  EXPECT_EQ(outcome.cases, GetParam().required_cases);
  EXPECT_TRUE(outcome.failures.empty()) << outcome.log;
}

TEST_P(Conformance, OnlyKnownOptionalCasesFail) {
  const Outcome outcome = run(/*optional=*/true);
  EXPECT_GT(outcome.cases, 0);
  EXPECT_EQ(outcome.failures, known_failures(GetParam().draft)) << outcome.log;
}

INSTANTIATE_TEST_SUITE_P(Drafts, Conformance,
                         testing::Values(DraftSuite{"draft4", Draft::draft4, 618},
                                         DraftSuite{"draft6", Draft::draft6, 839},
                                         DraftSuite{"draft7", Draft::draft7, 927},
                                         DraftSuite{"draft2019-09", Draft::draft2019_09, 1259},
                                         DraftSuite{"draft2020-12", Draft::draft2020_12, 1299}),
                         [](const auto& instance) {
                           return std::string(instance.param.folder).substr(0, 9);
                         });

}  // namespace
}  // namespace weir::jsonschema
