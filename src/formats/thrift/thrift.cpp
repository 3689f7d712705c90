#include "formats/thrift/thrift.hpp"

#include <fmt/format.h>

#include <map>
#include <memory>
#include <system_error>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "formats/thrift/codecs.hpp"
#include "formats/thrift/lexer.hpp"

namespace weir::formats::thrift {
namespace {

class ThriftSchema final : public Schema {
 public:
  ThriftSchema(DocumentPtr document, const NamedStruct& root)
      : document_(std::move(document)), root_(&root) {}

  [[nodiscard]] const SchemaText& text() const override { return document_->text; }
  [[nodiscard]] std::string_view full_name() const override { return root_->full_name; }

  /// Also by what the main file calls it, such as `common.Money`.
  [[nodiscard]] SchemaPtr find(std::string_view name) const override {
    std::vector<const NamedStruct*> exact;
    std::vector<const NamedStruct*> loose;
    for (const NamedStruct& each : document_->structs) {
      const std::string& own = each.node->name;
      if (each.prefix.empty() && (name == own || name == each.full_name))
        return std::make_shared<ThriftSchema>(document_, each);
      if (name == each.full_name || name == fmt::format("{}.{}", each.prefix, own)) exact.push_back(&each);
      if (name == own) loose.push_back(&each);
    }
    const std::vector<const NamedStruct*>& found = exact.empty() ? loose : exact;
    return found.size() == 1 ? std::make_shared<ThriftSchema>(document_, *found.front()) : nullptr;
  }

  [[nodiscard]] Type type() const override {
    std::vector<const Node*> enclosing;
    InferenceBudget budget;
    return *infer_type(*root_->node, enclosing, budget);
  }

  [[nodiscard]] std::unique_ptr<Decoder> make_decoder(const Layout& layout,
                                                      const DecoderOptions& options) const override {
    return make_thrift_decoder(document_, *root_->node, layout, options);
  }

  [[nodiscard]] std::unique_ptr<Encoder> make_encoder(const Layout& layout) const override {
    return make_thrift_encoder(document_, *root_->node, layout);
  }

 private:
  DocumentPtr document_;
  const NamedStruct* root_;
};

/// Gathers a file and those that it includes, each once.
class Loader {
 public:
  using TextPtr = std::shared_ptr<const SchemaText>;

  explicit Loader(std::vector<std::filesystem::path>& files_read) : files_read_(files_read) {}

  TextPtr read(const std::filesystem::path& file, std::size_t depth) {
    TextPtr& entry = texts_[identity_of(file)];
    const auto text = std::make_shared<SchemaText>();
    text->language = Language::thrift;
    text->text = read_text_file(file, "schema", limits::schema_bytes);
    files_read_.push_back(file);

    const Source source{.name = file.string(), .text = text->text};
    Lexer lexer(source);
    bool follows_include = false;
    for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
      if (follows_include && token.kind == Token::Kind::string) {
        TextPtr included = include(file.parent_path() / token.contents(), source, token, depth + 1);
        text->references.push_back({.name = token.contents(), .schema = std::move(included)});
      }
      follows_include = token.text == "include";
    }
    entry = text;
    return text;
  }

 private:
  TextPtr include(const std::filesystem::path& file, const Source& from, const Token& at, std::size_t depth) {
    if (const auto known = texts_.find(identity_of(file)); known != texts_.end()) {
      if (!known->second)
        from.fail(at, quote(at.contents()) + " includes itself, directly or through other files");
      return known->second;
    }
    if (depth > limits::binary_depth || texts_.size() == max_files) {
      from.fail(at, fmt::format("the includes go beyond the limit of {} levels or {} files",
                                limits::binary_depth, with_commas(max_files)));
    }
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
      from.fail(at, "there is no file " + printable(file.string()),
                "a path is relative to the file that includes it");
    }
    return read(file, depth);
  }

  static std::filesystem::path identity_of(const std::filesystem::path& file) {
    std::error_code error;
    const std::filesystem::path canonical = std::filesystem::canonical(file, error);
    return error ? file : canonical;
  }

  std::vector<std::filesystem::path>& files_read_;
  /// Null while a file's includes are being read.
  std::map<std::filesystem::path, TextPtr> texts_;
};

SchemaPtr last_struct_of(const DocumentPtr& document) {
  return std::make_shared<ThriftSchema>(document, document->structs.back());
}

}  // namespace

SchemaPtr parse(const SchemaText& text) { return last_struct_of(parse_document(text, "")); }

SchemaPtr load(const std::filesystem::path& file, std::vector<std::filesystem::path>& files_read) {
  return last_struct_of(parse_document(*Loader(files_read).read(file, 0), file.string()));
}

}  // namespace weir::formats::thrift
