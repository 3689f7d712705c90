#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fault.hpp"
#include "json/value.hpp"
#include "jsonschema/shape.hpp"

namespace weir::jsonschema {

enum class Draft : std::uint8_t { draft4, draft6, draft7, draft2019_09, draft2020_12 };

/// References that start with `uri_prefix` are read from files under `folder`.
struct ReferenceFolder {
  std::string uri_prefix;
  std::filesystem::path folder;
};

struct Options {
  /// For a schema without "$schema".
  Draft default_draft = Draft::draft2020_12;
  /// Whether "format" is checked, or only an annotation.
  bool assert_formats = false;
  std::vector<ReferenceFolder> reference_folders;
};

/// A schema in memory, with those that it refers to, each by what its references call it.
struct Bundle {
  std::string text;
  std::vector<std::pair<std::string, std::shared_ptr<const Bundle>>> references;
};

/// A compiled JSON Schema. Immutable and cheap to copy, so threads share it.
class Schema {
 public:
  /// Both throw UsageError, naming the file and the place in it. Neither touches the network.
  static Schema from_file(const std::filesystem::path& path, const Options& options);
  /// Relative references are read from `folder`.
  static Schema from_text(std::string_view text, const std::filesystem::path& folder, const Options& options);
  /// Reads no file, whatever the references say.
  static Schema from_bundle(const Bundle& bundle, const Options& options);

  /// The texts of a schema from a file. A reference back to an enclosing file is left out.
  [[nodiscard]] const Bundle& bundle() const;

  /// What the schema says of its instances, for inferring columns.
  [[nodiscard]] Shape shape() const;

  /// Every file that was read, references included.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const;

  /// Things the author probably did not mean, such as a misspelt keyword. They change no verdict.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  friend class Validator;
  struct Compiled;
  explicit Schema(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

struct Violation {
  std::string message;  ///< A sentence that stands alone: where, what was wanted, what was found.
  std::string path;     ///< JSON pointer into the instance. For a missing field, where it should be.
  std::string keyword;

  [[nodiscard]] Fault as_fault(FaultStage stage) && {
    return {.stage = stage,
            .message = std::move(message),
            .path = std::move(path),
            .keyword = std::move(keyword)};
  }
};

/// Checks instances against a schema. Holds scratch memory, so each thread needs its own.
class Validator {
 public:
  explicit Validator(Schema schema);
  Validator(Validator&&) noexcept;
  Validator& operator=(Validator&&) noexcept;
  Validator(const Validator&) = delete;
  Validator& operator=(const Validator&) = delete;
  ~Validator();

  /// Empty if the instance is valid, which takes nothing from the heap once warm. Never throws.
  [[nodiscard]] std::optional<Violation> check(json::Value instance);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace weir::jsonschema
