#include "cases/case_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "json/parser.hpp"

namespace weir::cases {
namespace {

namespace fs = std::filesystem;
using Kind = Datum::Kind;

constexpr std::size_t case_file_bytes = 64 * limits::mib;
constexpr std::size_t runs_per_case = 1000;

std::string read(const fs::path& file) { return read_text_file(file, "case file", case_file_bytes); }

Datum parse(const std::string& text, const fs::path& file) {
  json::Parser parser;
  if (const std::optional<json::Value> value = parser.parse(text)) return Datum::of(*value);
  const json::SyntaxError error = parser.error();
  const auto line = std::ranges::count(std::string_view(text).substr(0, error.offset), '\n') + 1;
  throw UsageError(fmt::format("{}, line {}: this is not JSON: {}", file.string(), line, error.message));
}

UsageError lacks_list(const fs::path& file, std::string_view member) {
  return UsageError(fmt::format(R"({}: expected {{"{}": [...]}})", file.string(), member));
}

void replace_in(Datum& datum, std::string_view placeholder, std::string_view with) {
  for (std::size_t at = datum.text.find(placeholder); at != std::string::npos;
       at = datum.text.find(placeholder, at + with.size())) {
    datum.text.replace(at, placeholder.size(), with);
  }
  for (Datum& item : datum.items) replace_in(item, placeholder, with);
}

/// Each case once for each entry of one of its lists, or as it is if it has none.
std::vector<Case> expand(const std::vector<Case>& cases, std::string_view list,
                         std::string_view placeholder) {
  std::vector<Case> runs;
  for (const Case& test : cases) {
    const std::vector<Datum>& entries = test.body.list(list, Kind::text);
    if (entries.empty()) runs.push_back(test);
    for (const Datum& entry : entries) {
      if (runs.size() == runs_per_case) {
        throw UsageError(
            fmt::format("a case has more runs than the limit of {}", with_commas(runs_per_case)));
      }
      Case& run = runs.emplace_back(test);
      run.name += fmt::format(" [{}]", entry.text);
      for (Datum& member : run.body.items) {
        // Records are data, which may well hold such text.
        if (member.name != "inputs" && member.name != "outputs") replace_in(member, placeholder, entry.text);
      }
    }
  }
  return runs;
}

/// In the order of their names, and without what lies in hidden folders.
std::vector<fs::path> json_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;  // reading the file says what is wrong with it
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->path().extension() == ".json" && !entry->is_directory(ignored)) {
      files.push_back(entry->path().lexically_normal());
    }
  }
  if (error) throw UsageError(fmt::format("cannot search {}: {}", folder.string(), error.message()));
  std::ranges::sort(files);
  return files;
}

class Loader {
 public:
  void add_file(const fs::path& file) { add(parse(read(file), file), file); }

  /// Schemas and sample data lie beside case files, and sample data may be broken on purpose.
  void add_folder(const fs::path& folder) {
    for (const fs::path& file : json_files_in(folder)) {
      const std::string text = read(file);
      if (!text.contains(R"("tests")")) continue;
      const Datum document = parse(text, file);
      if (document.find("tests") != nullptr) add(document, file);
    }
  }

  [[nodiscard]] std::vector<Case> take() && { return std::move(cases_); }

 private:
  void add(const Datum& document, const fs::path& file) {
    if (document.find("tests") == nullptr) throw lacks_list(file, "tests");
    if (!files_.insert(fs::absolute(file).lexically_normal()).second) return;
    try {
      for (const Datum& body : document.list("tests", Kind::object)) {
        const std::string name = fmt::format("{}: {}", file.string(), body.required_text("name"));
        const Case test{.name = name, .body = body, .folder = file.parent_path()};
        for (Case& run : expand(expand({test}, "format", "{FORMAT}"), "config", "{CONFIG}")) {
          run.name = unique(printable(run.name));
          cases_.push_back(std::move(run));
        }
      }
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", file.string(), error.what()));
    }
  }

  std::string unique(const std::string& name) {
    std::string numbered = name;
    for (int number = 2; !names_.insert(numbered).second; ++number)
      numbered = fmt::format("{} ({})", name, number);
    return numbered;
  }

  std::vector<Case> cases_;
  std::set<fs::path> files_;
  std::set<std::string> names_;
};

void add_members_of(const fs::path& file, std::string_view list, Datum& body) {
  Datum document = parse(read(file), file);
  const Datum* records = document.find(list);
  if (records == nullptr || !records->is(Kind::list)) throw lacks_list(file, list);
  // One file may be given for both, so the other's list is left out.
  const std::string_view other = list == "inputs" ? "outputs" : "inputs";
  for (Datum& member : document.items) {
    if (member.name != other) body.items.push_back(std::move(member));
  }
}

}  // namespace

std::vector<Case> load_cases(const std::vector<std::string>& paths) {
  Loader loader;
  for (const std::string& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      loader.add_folder(path);
    } else {
      loader.add_file(path);
    }
  }
  return std::move(loader).take();
}

Case load_trio(const fs::path& script, const std::optional<fs::path>& inputs, const fs::path& outputs) {
  Case test{.name = printable(script.string())};
  test.body.kind = Kind::object;
  if (inputs) add_members_of(*inputs, "inputs", test.body);
  add_members_of(outputs, "outputs", test.body);
  test.body.add("script", Datum::of_text(script.string()));
  return test;
}

}  // namespace weir::cases
