#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/common/codec.hpp"

namespace weir::formats {

/// A schema as a registry or a folder holds it, with those that it refers to.
struct SchemaText {
  struct Reference;

  Language language = Language::avro;
  std::string text;
  std::vector<Reference> references;
};

struct SchemaText::Reference {
  /// What the text calls it: an Avro type's full name, the path of an import, a `$ref`.
  std::string name;
  std::shared_ptr<const SchemaText> schema;
  /// Where a registry has it. The subject is empty if it came from a file.
  std::string subject;
  std::int32_t version = 0;
};

/// One type of a parsed schema: an Avro type, a Protobuf message, a Thrift struct or a JSON Schema.
/// Immutable, so threads share it. Its codecs keep what they need of it alive.
class Schema : public std::enable_shared_from_this<Schema> {
 public:
  virtual ~Schema() = default;

  /// The whole text that this type is part of.
  [[nodiscard]] virtual const SchemaText& text() const = 0;
  /// With its namespace or package. Empty if it has no name.
  [[nodiscard]] virtual std::string_view full_name() const = 0;
  /// The name of the type that these bytes hold. It differs only where the schema is a union.
  [[nodiscard]] virtual std::string_view name_of(std::string_view /*bytes*/) const { return full_name(); }
  /// Another type of the same text, by its full name or an unambiguous short one. Null if there is none.
  [[nodiscard]] virtual SchemaPtr find(std::string_view name) const = 0;

  /// Protobuf: this message's indexes in its file, and the message at others. Null if there is none.
  [[nodiscard]] virtual std::span<const std::int32_t> path() const { return {}; }
  [[nodiscard]] virtual SchemaPtr at(std::span<const std::int32_t> /*path*/) const { return nullptr; }

  /// The SQL type that holds its values, as ksqlDB infers it, with field names as the schema spells
  /// them. A field that has no SQL type, such as one that would hold its own record, is left out.
  /// Throws UsageError if the whole has none.
  [[nodiscard]] virtual Type type() const = 0;

  /// Reads bare bytes that were written with this schema. If `layout.schema` is another, the data is
  /// resolved to that one first. A column that the data lacks is NULL. A mismatch is never an error
  /// here: it is a fault of each record that has such a value.
  [[nodiscard]] virtual std::unique_ptr<Decoder> make_decoder(const Layout& layout,
                                                              const DecoderOptions& options) const = 0;

  /// Writes bare bytes of exactly this schema. Throws UsageError, naming the column or field, if a
  /// column has no place in it or a required field has neither a column nor a default.
  [[nodiscard]] virtual std::unique_ptr<Encoder> make_encoder(const Layout& layout) const = 0;
};

}  // namespace weir::formats
