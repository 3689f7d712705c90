#include "jsonschema/dialect.hpp"

#include <array>
#include <utility>

namespace weir::jsonschema {
namespace {

struct DraftNames {
  std::string_view name;
  std::string_view folder;
};

/// In the order of Draft.
constexpr auto drafts = std::to_array<DraftNames>({
    {"draft 4", "draft-04/"},
    {"draft 6", "draft-06/"},
    {"draft 7", "draft-07/"},
    {"draft 2019-09", "draft/2019-09/"},
    {"draft 2020-12", "draft/2020-12/"},
});

constexpr auto metaschemas = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "metaschemas.inc"
});

constexpr auto vocabulary_paths = std::to_array<std::pair<std::string_view, unsigned>>({
    {"vocab/core", core_vocabulary},
    {"vocab/applicator", applicator_vocabulary},
    {"vocab/unevaluated", unevaluated_vocabulary},
    {"vocab/validation", validation_vocabulary},
    {"vocab/format", format_vocabulary},
    {"vocab/format-annotation", format_vocabulary},
    {"vocab/format-assertion", format_vocabulary | format_assertion_vocabulary},
    {"vocab/content", annotation_vocabulary},
    {"vocab/meta-data", annotation_vocabulary},
});

bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// The path of an address on the specification's site, or empty.
std::string_view official_path(std::string_view uri) {
  if (!take(uri, "https://")) take(uri, "http://");
  take(uri, "www.");
  if (!take(uri, "json-schema.org/")) return {};
  for (const std::string_view ending : {"#", "/"}) {
    if (uri.ends_with(ending)) uri.remove_suffix(ending.size());
  }
  return uri;
}

std::optional<Draft> take_draft(std::string_view& path) {
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    if (take(path, drafts[i].folder)) return static_cast<Draft>(i);
  }
  return std::nullopt;
}

}  // namespace

bool Dialect::add_vocabulary(std::string_view uri, bool required) {
  std::string_view path = official_path(uri);
  const std::optional<Draft> owner = take_draft(path);
  for (const auto& [known, bits] : vocabulary_paths) {
    if (!owner || path != known) continue;
    vocabularies |= bits;
    if (bits == core_vocabulary) draft = *owner;
    // Draft 2020-12 split these two vocabularies.
    if (owner == Draft::draft2019_09 && bits == applicator_vocabulary) vocabularies |= unevaluated_vocabulary;
    if (path == "vocab/format" && required) vocabularies |= format_assertion_vocabulary;
    return true;
  }
  return false;
}

std::string_view name_of(Draft draft) { return drafts[std::to_underlying(draft)].name; }

std::optional<Draft> official_draft(std::string_view uri, Draft unversioned) {
  std::string_view path = official_path(uri);
  const Draft draft = take_draft(path).value_or(unversioned);
  return path == "schema" ? std::optional(draft) : std::nullopt;
}

std::optional<std::string_view> official_metaschema(std::string_view uri) {
  const std::string_view path = official_path(uri);
  for (const auto& [known, text] : metaschemas) {
    if (path == known) return text;
  }
  return std::nullopt;
}

}  // namespace weir::jsonschema
