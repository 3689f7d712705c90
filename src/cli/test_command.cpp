#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "cases/case_files.hpp"
#include "cases/runner.hpp"
#include "cli/command.hpp"
#include "cli/script_options.hpp"
#include "cli/standard_streams.hpp"
#include "transport/files/file_transport.hpp"

namespace weir::cli {
namespace {

void show(std::string_view text) {
  if (!write_output(text)) throw files::OutputClosed();
}

/// The reasons are indented, so that only a verdict starts a line.
std::string describe(const cases::Case& test, const std::optional<std::string>& failure) {
  std::string text = fmt::format("{} {}\n", failure ? "FAIL" : "PASS", test.name);
  if (!failure) return text;
  for (const auto piece : std::views::split(*failure, '\n')) {
    const std::string_view line(piece.begin(), piece.end());
    if (!line.empty()) text += fmt::format("    {}\n", printable(line));
  }
  return text;
}

class TestCommand final : public Command {
 public:
  explicit TestCommand(Options options) {
    const Option paths = options.add({"FILE_OR_DIR"}, paths_, "Case files, or folders to search for them");
    options.add({"--filter", "TEXT"}, filter_, "Only the runs whose names hold this text");
    script_options_.add_variables(options);
    script_options_.add_registry(options);
    script_options_.add_settings(options);

    options.start_group("One case in three files, as for ksql-test-runner");
    Option script = options.add({"-s,--sql-file", "SCRIPT"}, script_, "The SQL script").excludes(paths);
    options.add({"-i,--input-file", "FILE"}, inputs_, "The records to feed it, if any").needs(script);
    script.needs(
        options.add({"-o,--output-file", "FILE"}, outputs_, "The records that it must write").needs(script));
  }

  Status perform() override {
    const std::vector<cases::Case> tests = load();
    const runtime::CompileOptions options = script_options_.finish(nullptr);
    std::size_t failed = 0;
    for (const cases::Case& test : tests) {
      const std::optional<std::string> failure = cases::run(test, options);
      if (failure) ++failed;
      show(describe(test, failure));
    }
    show(fmt::format("{} passed, {} failed\n", tests.size() - failed, failed));
    return failed == 0 ? Status::finished : Status::failed;
  }

 private:
  [[nodiscard]] std::vector<cases::Case> load() const {
    if (paths_.empty() && !(script_ && outputs_)) {
      throw UsageError("test needs cases",
                       "give it case files or folders, or -s SCRIPT -i INPUTS -o OUTPUTS");
    }
    std::vector<cases::Case> tests = cases::load_cases(paths_);
    if (script_ && outputs_) tests.push_back(cases::load_trio(*script_, inputs_, *outputs_));
    if (tests.empty()) {
      throw UsageError("no cases were found", R"(a case file is a .json file that holds {"tests": [...]})");
    }
    std::erase_if(tests, [&](const cases::Case& test) { return !test.name.contains(filter_); });
    if (tests.empty()) throw UsageError("no case has a name that holds " + quote(filter_));
    return tests;
  }

  std::vector<std::string> paths_;
  std::string filter_;
  std::optional<std::filesystem::path> script_;
  std::optional<std::filesystem::path> inputs_;
  std::optional<std::filesystem::path> outputs_;
  ScriptOptions script_options_;
};

}  // namespace

std::unique_ptr<Command> make_test_command(Options options) { return std::make_unique<TestCommand>(options); }

}  // namespace weir::cli
