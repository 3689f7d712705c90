#include "jsonschema/schema.hpp"

#include "jsonschema/compiler.hpp"
#include "jsonschema/evaluator.hpp"
#include "jsonschema/program.hpp"
#include "jsonschema/registry.hpp"

namespace weir::jsonschema {

struct Schema::Compiled : Program {
  std::vector<std::filesystem::path> files;
};

Schema Schema::from_file(const std::filesystem::path& path, const Options& options) {
  const auto program = std::make_shared<Compiled>();
  Registry registry(options, program->documents, program->warnings);
  compile(registry, registry.add_file(path), options.assert_formats, *program);
  program->files = registry.files();
  return Schema(program);
}

Schema Schema::from_text(std::string_view text, const std::filesystem::path& folder, const Options& options) {
  const auto program = std::make_shared<Compiled>();
  Registry registry(options, program->documents, program->warnings);
  compile(registry, registry.add_text(text, folder), options.assert_formats, *program);
  program->files = registry.files();
  return Schema(program);
}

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
