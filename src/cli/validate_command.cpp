#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/execute.hpp"
#include "cli/scripts.hpp"
#include "cli/setting.hpp"
#include "cli/standard_streams.hpp"
#include "cli/validate_script.hpp"

namespace weir::cli {
namespace {

class ValidateCommand final : public Command {
 public:
  explicit ValidateCommand(Options options) : setting_(options, script_options_) {
    options.start_group("What is valid");
    options.add({"IN"}, validation_.input, "A file, or with --brokers a topic").required();
    options.add({"VALID"}, validation_.valid, "Gets valid messages, byte for byte").required();
    options.add({"INVALID"}, validation_.invalid, "Gets the others, each with its reason").required();
    const Option schema =
        options.add({"--schema", "FILE"}, validation_.schema, "Valid means: fits this JSON Schema");
    options.add({"--require", "A,B,C"}, required_, "Valid means: an object that has these fields")
        .excludes(schema);
    options
        .add({"--schema-ref", "PREFIX=FOLDER"}, validation_.schema_refs,
             "Read references that start with PREFIX from FOLDER")
        .needs(schema);
    options
        .add_flag("--assert-formats", validation_.assert_formats,
                  "Check the schema's formats, such as date-time")
        .needs(schema);
    options.add_flag("--print-sql", prints_sql_, "Print the script that this stands for, and stop");
  }

  Status perform() override {
    for (const std::string& list : required_) {
      for (const auto piece : std::views::split(list, ',')) {
        const std::string_view name = trim(std::string_view(piece.begin(), piece.end()));
        if (!name.empty()) validation_.required.emplace_back(name);
      }
    }
    if (!validation_.schema && validation_.required.empty()) {
      throw UsageError("validate needs to know what is valid", "give it --require a,b,c or --schema FILE");
    }
    validation_.setting = setting_.finish({}, /*needs_group=*/!prints_sql_);

    const Expansion expansion = expand(validation_);
    if (prints_sql_) {
      write_output(expansion.script.text);
      return Status::finished;
    }
    // The user never saw this script, so its errors and warnings come without a place in it.
    const runtime::Pipeline pipeline =
        runtime::Pipeline::compile(expansion.script, expansion.setting.compile);
    for (const Warning& warning : pipeline.warnings()) report("warning", warning.message, warning.hint);
    execute(pipeline, expansion.setting, {});
    return Status::finished;
  }

 private:
  ScriptOptions script_options_;
  SettingOptions setting_;
  Validation validation_;
  std::vector<std::string> required_;
  bool prints_sql_ = false;
};

}  // namespace

std::unique_ptr<Command> make_validate_command(Options options) {
  return std::make_unique<ValidateCommand>(options);
}

}  // namespace weir::cli
