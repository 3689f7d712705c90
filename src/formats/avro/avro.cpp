#include "formats/avro/avro.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text_file.hpp"
#include "formats/avro/codecs.hpp"
#include "formats/avro/input.hpp"
#include "formats/avro/sql_types.hpp"

namespace weir::formats::avro {
namespace {

/// A document's own type, or one branch of it. Either way the bytes are those of the whole, since
/// that is what a registry or a container file says that they are.
class AvroSchema final : public Schema {
 public:
  AvroSchema(DocumentPtr document, const Node* node) : document_(std::move(document)), node_(node) {}

  [[nodiscard]] Root whole() const { return {.document = document_, .node = document_->root}; }

  [[nodiscard]] const SchemaText& text() const override { return document_->text; }
  [[nodiscard]] std::string_view full_name() const override { return node_->name; }

  [[nodiscard]] std::string_view name_of(std::string_view bytes) const override {
    const std::vector<const Node*>& branches = document_->root->branches;
    if (branches.empty()) return full_name();
    const char* at = bytes.begin();
    const std::optional<std::uint64_t> number = varint::read(at, bytes.end());
    const std::size_t branch =
        number ? static_cast<std::size_t>(varint::from_zigzag(*number)) : branches.size();
    return branch < branches.size() ? std::string_view(branches[branch]->name) : std::string_view();
  }

  [[nodiscard]] SchemaPtr find(std::string_view name) const override {
    const Node* root = document_->root;
    std::vector<const Node*> found;
    for (const Node* node : root->is(Kind::choice) ? root->branches : std::vector{root}) {
      if (node->name.empty()) continue;
      if (node->name == name) return std::make_shared<AvroSchema>(document_, node);
      if (short_name(node->name) == name) found.push_back(node);
    }
    return found.size() == 1 ? std::make_shared<AvroSchema>(document_, found.front()) : nullptr;
  }

  [[nodiscard]] Type type() const override {
    const std::optional<Type> inferred = TypeInference().type_of(*node_);
    if (!inferred) throw UsageError(fmt::format("the Avro schema's {} has no SQL type", node_->describe()));
    return *inferred;
  }

  [[nodiscard]] std::unique_ptr<Decoder> make_decoder(const Layout& layout,
                                                      const DecoderOptions& options) const override {
    const AvroSchema& reader = given_in(layout);
    return make_avro_decoder(whole(), {.document = reader.document_, .node = reader.node_}, layout, options);
  }

  [[nodiscard]] std::unique_ptr<Encoder> make_encoder(const Layout& layout) const override {
    const AvroSchema& given = given_in(layout);
    const Node* node = node_ == document_->root && given.document_ == document_ ? given.node_ : node_;
    return make_avro_encoder(document_, node == document_->root ? nullptr : node, layout);
  }

 private:
  /// The layout's schema, or failing that this one.
  [[nodiscard]] const AvroSchema& given_in(const Layout& layout) const {
    const auto* given = dynamic_cast<const AvroSchema*>(layout.schema.get());
    return given != nullptr ? *given : *this;
  }

  DocumentPtr document_;
  const Node* node_;
};

class AvroScanner final : public Scanner {
 public:
  explicit AvroScanner(Root root) : root_(std::move(root)) {}

  std::optional<std::size_t> measure(std::string_view bytes) override {
    input_.begin(bytes, unused_);
    if (!input_.skip(*root_.node)) return std::nullopt;
    return bytes.size() - input_.left();
  }

 private:
  Root root_;
  Input input_;
  Arena unused_;
};

}  // namespace

SchemaPtr parse(const SchemaText& text) {
  const DocumentPtr document = parse_document(text);
  return std::make_shared<AvroSchema>(document, document->root);
}

SchemaPtr load(const std::filesystem::path& file) {
  const SchemaText text{.language = Language::avro,
                        .text = read_text_file(file, "schema", limits::schema_bytes)};
  try {
    return parse(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file.string(), error.what()), error.hint());
  }
}

std::unique_ptr<Scanner> make_scanner(const SchemaPtr& schema) {
  return std::make_unique<AvroScanner>(dynamic_cast<const AvroSchema&>(*schema).whole());
}

}  // namespace weir::formats::avro
