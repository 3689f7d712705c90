#include "jsonschema/schema.hpp"

#include "jsonschema/compiler.hpp"
#include "jsonschema/evaluator.hpp"
#include "jsonschema/program.hpp"
#include "jsonschema/registry.hpp"

namespace weir::jsonschema {

struct Schema::Compiled : Program {
  std::vector<std::filesystem::path> files;
  std::shared_ptr<const Bundle> bundle = std::make_shared<Bundle>();
};

Schema Schema::from_file(const std::filesystem::path& path, const Options& options) {
  const auto program = std::make_shared<Compiled>();
  Registry registry(options, program->documents, program->warnings);
  const json::Value root = registry.add_file(path);
  compile(registry, root, options.assert_formats, *program);
  program->files = registry.files();
  program->bundle = registry.bundle_of(root);
  return Schema(program);
}

Schema Schema::from_text(std::string_view text, const std::filesystem::path& folder, const Options& options) {
  const auto program = std::make_shared<Compiled>();
  Registry registry(options, program->documents, program->warnings);
  compile(registry, registry.add_text(text, folder), options.assert_formats, *program);
  program->files = registry.files();
  return Schema(program);
}

Schema Schema::from_bundle(const Bundle& bundle, const Options& options) {
  const auto program = std::make_shared<Compiled>();
  Registry registry(options, program->documents, program->warnings);
  compile(registry, registry.add_bundle(bundle), options.assert_formats, *program);
  return Schema(program);
}

const Bundle& Schema::bundle() const { return *compiled_->bundle; }

Shape Schema::shape() const { return shape_of(*compiled_); }

const std::vector<std::filesystem::path>& Schema::files() const { return compiled_->files; }

const std::vector<std::string>& Schema::warnings() const { return compiled_->warnings; }

struct Validator::Impl {
  Schema schema;  // keeps the evaluator's program alive
  Evaluator evaluator;
};

Validator::Validator(Schema schema) {
  const Program& program = *schema.compiled_;
  impl_ = std::make_unique<Impl>(std::move(schema), Evaluator(program));
}
Validator::Validator(Validator&&) noexcept = default;
Validator& Validator::operator=(Validator&&) noexcept = default;
Validator::~Validator() = default;

std::optional<Violation> Validator::check(json::Value instance) {
  if (impl_->evaluator.accepts(instance)) return std::nullopt;
  return impl_->evaluator.violation(instance);
}

}  // namespace weir::jsonschema
