#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "json/parser.hpp"
#include "json/value.hpp"

namespace weir::jsonschema {

/// The parsed text of one schema file. Values point into it, so it stays where it was made.
class Document {
 public:
  /// `name` is for messages; relative references are read from `folder`. Throws UsageError.
  Document(std::string name, std::string text, std::filesystem::path folder);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] json::Value root() const { return json::Value(root_); }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// `schema FILE, at POINTER: message`.
  [[nodiscard]] std::string locate(json::Value place, std::string_view message) const;
  [[noreturn]] void refuse(json::Value place, std::string_view message, std::string hint = {}) const;

 private:
  std::string name_;
  std::string text_;
  std::filesystem::path folder_;
  json::Parser parser_;
  const json::Node* root_ = nullptr;
};

}  // namespace weir::jsonschema
