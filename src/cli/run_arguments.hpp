#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/setting.hpp"

namespace weir::cli {

/// The options of `weir run`, which a program that is built on the library has too.
class RunArguments {
 public:
  /// Declares them, and so must stay where it is made.
  explicit RunArguments(Options options, std::string default_group = {});

  /// Call it once. Throws UsageError.
  [[nodiscard]] Setting finish();

 private:
  ScriptOptions script_options_;
  SettingOptions setting_;
  files::Options files_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  bool leaves_open_ = false;
};

/// Gives nothing once it has shown an error.
using Compile = std::function<std::optional<runtime::Pipeline>(const runtime::CompileOptions&)>;

/// Compiles with what the setting's Avro files know of their topics' schemas.
std::optional<runtime::Pipeline> compile_for(const Setting& setting, const Compile& compile);

}  // namespace weir::cli
