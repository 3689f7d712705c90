#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "jsonschema/schema.hpp"

namespace weir::jsonschema {

/// The groups of keywords that a metaschema can turn on.
enum Vocabulary : std::uint8_t {
  core_vocabulary = 1,
  applicator_vocabulary = 2,
  unevaluated_vocabulary = 4,
  validation_vocabulary = 8,
  format_vocabulary = 16,
  format_assertion_vocabulary = 32,
  annotation_vocabulary = 64,
};

/// What the keywords of a schema mean.
struct Dialect {
  Draft draft = Draft::draft2020_12;
  unsigned vocabularies = ~unsigned{format_assertion_vocabulary};

  [[nodiscard]] bool has(Vocabulary vocabulary) const { return (vocabularies & vocabulary) != 0; }

  /// Takes in one entry of "$vocabulary". False if it is not one of the specification's.
  bool add_vocabulary(std::string_view uri, bool required);
};

/// "draft 7", "draft 2020-12".
std::string_view name_of(Draft draft);

/// The draft that a value of "$schema" names, over http or https and with or without "#".
/// The address that has no version in it names `unversioned`.
std::optional<Draft> official_draft(std::string_view uri, Draft unversioned);

/// The text of an official metaschema, or of one of its parts.
std::optional<std::string_view> official_metaschema(std::string_view uri);

}  // namespace weir::jsonschema
