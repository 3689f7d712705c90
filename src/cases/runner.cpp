#include "cases/runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cases/case_registry.hpp"
#include "cases/outputs.hpp"
#include "cases/records.hpp"
#include "cases/slips.hpp"
#include "cases/sources.hpp"
#include "transport/memory/memory_transport.hpp"

namespace weir::cases {
namespace {

using Kind = Datum::Kind;
using Lines = std::vector<std::string>;

constexpr std::size_t most_lines_shown = 20;
/// A property for the test tool, not for the script.
constexpr std::string_view exact_numbers = "use.exact.numeric.comparison";

class SilentConsole final : public runtime::Console {
 public:
  void show(std::span<const runtime::ConsoleRow> /*rows*/) override {}
  [[nodiscard]] bool satisfied() const override { return false; }
};

std::string describe(const Error& error) {
  return fmt::format("{}{}{}", error.what(), error.hint().empty() ? "" : "\n  hint: ", error.hint());
}

void append_some(Lines& lines, const Lines& more) {
  const std::size_t shown = std::min(more.size(), most_lines_shown);
  lines.insert(lines.end(), more.begin(), more.begin() + static_cast<std::ptrdiff_t>(shown));
  if (shown < more.size()) lines.push_back(fmt::format("and {} more", with_commas(more.size() - shown)));
}

/// A case's `expectedException`. Its message is ksqlDB's, and so is not compared.
struct Refusal {
  bool may_be_of_script = true;
  bool may_be_of_input = true;
  bool is_of_last_statement = false;
  std::string words;

  static std::optional<Refusal> in(const Datum& body) {
    const Datum* exception = body.find("expectedException", Kind::object);
    if (exception == nullptr) return std::nullopt;
    const std::string type = exception->find_text("type").value_or("");
    const bool is_of_statement = type.ends_with("KsqlStatementException");
    Refusal refusal{.may_be_of_script = !type.ends_with("StreamsException"),
                    .may_be_of_input = !is_of_statement && !type.ends_with("ParseFailedException"),
                    .is_of_last_statement = is_of_statement};
    refusal.words = exception->find_text("messageContains").value_or("");
    return refusal;
  }

  /// Empty if one of these reasons is the expected one.
  [[nodiscard]] std::optional<std::string> objection_to(const Lines& reasons) const {
    const auto is_real = [](const std::string& reason) { return !reason.contains("not supported yet"); };
    if (std::ranges::none_of(reasons, is_real))
      return "a feature that is missing does not count as a refusal";
    if (std::ranges::any_of(
            reasons, [&](const std::string& reason) { return is_real(reason) && reason.contains(words); })) {
      return std::nullopt;
    }
    return "expected a refusal that says " + Datum::of_text(words).shown();
  }
};

struct CaseScript {
  Script script;
  std::string group = "test";
  /// Where the last of `statements` starts.
  std::size_t last_statement = 0;
};

CaseScript script_of(const Case& test) {
  const std::vector<Datum>& statements = test.body.list("statements", Kind::text);
  const std::optional<std::string> file = test.body.find_text("script");
  if (file.has_value() == !statements.empty())
    throw UsageError(R"(a case needs either "statements" or "script")");

  CaseScript result;
  Script& script = result.script;
  if (file) {
    const std::filesystem::path path = (test.folder / *file).lexically_normal();
    script.name = path.string();
    script.text = read_text_file(test.folder / *file, "script", limits::script_bytes);
    script.folder = (test.folder / *file).parent_path();
    result.group = path.stem().string();
    return result;
  }
  script.name = "statements";
  script.folder = test.folder;
  for (const Datum& statement : statements) {
    if (!script.text.empty()) script.text += '\n';
    result.last_statement = script.text.size();
    script.text += statement.text;
  }
  if (script.text.size() > limits::script_bytes) {
    throw UsageError("the statements are larger than the limit of " + describe_bytes(limits::script_bytes));
  }
  return result;
}

class Runner {
 public:
  Runner(const Case& test, const runtime::CompileOptions& options)
      : body_(test.body),
        script_(script_of(test)),
        schemas_(test, script_.script, options),
        options_(options),
        refusal_(Refusal::in(test.body)) {
    options_.group = script_.group;
    options_.registry = schemas_.registry();
    const Datum* properties = body_.find("properties", Kind::object);
    if (properties == nullptr) return;
    for (const Datum& property : properties->items) {
      if (property.name == exact_numbers) {
        comparison_.has_exact_decimals = property.text != "false";
      } else {
        options_.settings[property.name] = property.to_text();
      }
    }
  }

  /// Why the case fails, or nothing.
  Lines run() {
    std::optional<runtime::Pipeline> pipeline;
    try {
      pipeline = runtime::Pipeline::compile(script_.script, options_);
    } catch (const ScriptError& error) {
      return judge_refused_script(error, render(script_.script, error),
                                  error.span().end < script_.last_statement);
    } catch (const UsageError& error) {
      return judge_refused_script(error, "error: " + describe(error), /*is_early=*/false);
    }
    if (refusal_ && !refusal_->may_be_of_input)
      return {"expected the script to be refused, but it was accepted"};

    feed(*pipeline);
    Lines lines = refusal_ ? judge_refused_input(*pipeline) : judge_results(*pipeline);
    if (!lines.empty()) explain(*pipeline, lines);
    return lines;
  }

 private:
  [[nodiscard]] Lines judge_refused_script(const Error& error, const std::string& shown,
                                           bool is_early) const {
    if (!refusal_) return {shown};
    if (const auto objection = refusal_->objection_to({describe(error)})) return {*objection, shown};
    if (!refusal_->may_be_of_script) return {"expected an input to be refused, not the script", shown};
    if (refusal_->is_of_last_statement && is_early)
      return {"expected only the last statement to be refused", shown};
    return {};
  }

  void feed(const runtime::Pipeline& pipeline) {
    topics_.fed = inputs_of(body_, pipeline, schemas_);
    SilentConsole console;
    runtime::Run state({}, console);
    memory::MemoryTransport transport(topics_.fed);
    try {
      transport.run(pipeline, state);
    } catch (const Error& error) {
      run_error_ = describe(error);
    }
    topics_.written = transport.output();
    totals_ = state.totals();
    for (const memory::Message& message : topics_.written) {
      if (auto letter = as_dead_letter(message, pipeline.topology())) letters_.push_back(std::move(*letter));
    }
  }

  [[nodiscard]] Lines judge_refused_input(const runtime::Pipeline& pipeline) const {
    Lines reasons;
    if (run_error_) reasons.push_back(*run_error_);
    for (const DeadLetter& letter : letters_) reasons.push_back(letter.error);
    if (reasons.empty()) {
      const bool has_input = !topics_.fed.empty() ||
                             std::ranges::any_of(pipeline.topology().topics, &runtime::Topic::is_literal);
      return {has_input ? "expected a refusal, but the script and its inputs were accepted"
                        : "expected the script to be refused, but it was accepted"};
    }
    if (const auto objection = refusal_->objection_to(reasons)) return {*objection};
    return {};
  }

  Lines judge_results(const runtime::Pipeline& pipeline) {
    if (run_error_) return {"the run did not finish"};
    Lines lines;
    append_some(lines, compare_outputs(body_, topics_, pipeline, schemas_, comparison_));
    append_some(lines, compare_sources(body_, pipeline.plan()));
    return lines;
  }

  /// What went wrong in the run, which is the usual cause of a missing record or a null.
  void explain(const runtime::Pipeline& pipeline, Lines& lines) const {
    if (run_error_) lines.push_back("error: " + *run_error_);
    Lines notes;
    for (const DeadLetter& letter : letters_) {
      notes.push_back(fmt::format("note: {} dead-lettered offset {} of {} ({}): {}", letter.query,
                                  letter.offset, letter.topic, letter.stage, letter.error));
    }
    append_some(lines, notes);
    for (std::size_t step = 0; step < totals_.steps.size(); ++step) {
      const runtime::Incidents& failed = totals_.steps[step].failed_expressions;
      if (failed.count == 0) continue;
      lines.push_back(fmt::format("note: {} had {}, the first at {}", pipeline.topology().steps[step].name,
                                  count_of(failed.count, "failed expression"), failed.first));
    }
  }

  const Datum& body_;
  CaseScript script_;
  CaseRegistry schemas_;
  runtime::CompileOptions options_;
  std::optional<Refusal> refusal_;
  Comparison comparison_;

  Topics topics_;
  std::vector<DeadLetter> letters_;
  runtime::Tally totals_;
  std::optional<std::string> run_error_;
};

}  // namespace

std::optional<std::string> run(const Case& test, const runtime::CompileOptions& options) {
  try {
    refuse_slips(test.body);
    const Lines lines = Runner(test, options).run();
    if (lines.empty()) return std::nullopt;
    return fmt::to_string(fmt::join(lines, "\n"));
  } catch (const Error& error) {
    return "error: " + describe(error);
  } catch (const std::exception& error) {
    return fmt::format("internal error: {}", error.what());
  }
}

}  // namespace weir::cases
