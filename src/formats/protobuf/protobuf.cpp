#include "formats/protobuf/protobuf.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "formats/protobuf/codecs.hpp"
#include "formats/protobuf/descriptors.hpp"
#include "formats/protobuf/model.hpp"

namespace weir::formats::protobuf {
namespace {

namespace fs = std::filesystem;

class MessageSchema final : public Schema {
 public:
  MessageSchema(std::shared_ptr<const Model> model, const Message& message)
      : model_(std::move(model)), message_(model_, &message) {}

  [[nodiscard]] const SchemaText& text() const override { return model_->text; }
  [[nodiscard]] std::string_view full_name() const override { return message_->full_name; }
  [[nodiscard]] std::span<const std::int32_t> path() const override { return message_->path; }
  [[nodiscard]] Type type() const override { return infer_type(*message_); }

  [[nodiscard]] SchemaPtr find(std::string_view name) const override {
    if (name.starts_with('.')) name.remove_prefix(1);
    const std::string suffix = fmt::format(".{}", name);
    std::vector<const Message*> candidates;
    for (const Message& message : model_->messages) {
      if (message.path.empty()) continue;
      if (message.full_name == name) return schema_of(message);
      if (message.full_name.ends_with(suffix)) candidates.push_back(&message);
    }
    return candidates.size() == 1 ? schema_of(*candidates.front()) : nullptr;
  }

  [[nodiscard]] SchemaPtr at(std::span<const std::int32_t> indexes) const override {
    const Message* message = model_->roots.front();
    std::span<const Message* const> level = model_->roots;
    for (const std::int32_t index : indexes) {
      if (index < 0 || std::cmp_greater_equal(index, level.size())) return nullptr;
      message = level[static_cast<std::size_t>(index)];
      level = message->nested;
    }
    return schema_of(*message);
  }

  [[nodiscard]] std::unique_ptr<Decoder> make_decoder(const Layout& layout,
                                                      const DecoderOptions& options) const override {
    const auto* reader = dynamic_cast<const MessageSchema*>(layout.schema.get());
    return compile_decoder(message_, reader == nullptr ? message_ : reader->message_, layout, options);
  }

  [[nodiscard]] std::unique_ptr<Encoder> make_encoder(const Layout& layout) const override {
    return compile_encoder(message_, layout);
  }

 private:
  [[nodiscard]] SchemaPtr schema_of(const Message& message) const {
    return std::make_shared<MessageSchema>(model_, message);
  }

  std::shared_ptr<const Model> model_;
  MessagePtr message_;
};

SchemaPtr first_message(const SchemaText& text, std::string_view file) {
  const std::shared_ptr<const Model> model = build_model(text, file);
  return std::make_shared<MessageSchema>(model, *model->roots.front());
}

fs::path real_path(const fs::path& file) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(file, error);
  return error ? file : real;
}

/// Reads each file once, however many import it.
class Loader {
 public:
  Loader(const fs::path& first, std::vector<fs::path>& files_read) : first_(first), files_read_(files_read) {}

  std::shared_ptr<const SchemaText> read(const fs::path& file, std::size_t depth) {
    const auto [known, is_new] = texts_.try_emplace(real_path(file));
    if (known->second) return known->second;
    if (!is_new) throw UsageError(fmt::format("the schema {} imports itself", printable(file.string())));
    if (depth > limits::binary_depth || texts_.size() > max_files) {
      throw UsageError(fmt::format("the imports of {} go beyond the limit of {} files, {} deep",
                                   printable(first_.string()), with_commas(max_files), limits::binary_depth));
    }

    auto text = std::make_shared<SchemaText>();
    text->language = Language::protobuf;
    text->text = read_text_file(file, "schema", limits::schema_bytes);
    files_read_.push_back(file);
    for (const std::string& path : foreign_imports(text->text, file.string())) {
      const std::shared_ptr<const SchemaText> imported = read(locate(path, file), depth + 1);
      text->references.push_back({.name = path, .schema = imported});
    }
    known->second = text;
    return text;
  }

 private:
  /// An import's path usually starts at a root that is some folder above.
  [[nodiscard]] fs::path locate(const std::string& path, const fs::path& importer) const {
    for (const fs::path& start : {importer, first_}) {
      std::error_code error;
      for (fs::path folder = fs::absolute(start, error).lexically_normal(); folder.has_relative_path();) {
        folder = folder.parent_path();
        const fs::path file = folder / path;
        if (fs::is_regular_file(file, error) && real_path(file) != real_path(importer)) return file;
      }
    }
    throw UsageError(fmt::format("the schema {} imports {}, which is not in its folder or any above",
                                 printable(importer.string()), quote(path)));
  }

  const fs::path& first_;
  std::vector<fs::path>& files_read_;
  std::map<fs::path, std::shared_ptr<const SchemaText>> texts_;  // null while it is being read
};

}  // namespace

SchemaPtr parse(const SchemaText& text) { return first_message(text, ""); }

SchemaPtr load(const std::filesystem::path& file, std::vector<std::filesystem::path>& files_read) {
  return first_message(*Loader(file, files_read).read(file, 0), file.string());
}

}  // namespace weir::formats::protobuf
