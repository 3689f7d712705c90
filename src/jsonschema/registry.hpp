#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "json/value.hpp"
#include "jsonschema/dialect.hpp"
#include "jsonschema/document.hpp"
#include "jsonschema/schema.hpp"

namespace weir::jsonschema {

using NodesByName = std::map<std::string, const json::Node*, std::less<>>;

/// "$recursiveAnchor" is kept as a dynamic anchor of this name, which no "$dynamicAnchor" can have.
inline constexpr std::string_view recursive_anchor_name = "#";

/// A schema that has a URI of its own, with the subschemas that take it as their base.
struct Resource {
  const Document* document;
  json::Value root;
  std::string uri;
  Dialect dialect;
  const Resource* parent = nullptr;
  NodesByName anchors;
  NodesByName dynamic_anchors;
};

/// Reads schema files, checks their syntax and finds what references name. Throws UsageError.
class Registry {
 public:
  /// Adds to `documents` and `warnings`, which outlive it.
  Registry(const Options& options, std::deque<Document>& documents, std::vector<std::string>& warnings)
      : options_(options), documents_(documents), warnings_(warnings) {}

  /// Each returns the root schema.
  json::Value add_file(const std::filesystem::path& path);
  json::Value add_text(std::string_view text, const std::filesystem::path& folder);
  /// The bundle outlives the registry, which then reads no files.
  json::Value add_bundle(const Bundle& bundle);
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// A root schema's text, with those that resolve() has been led to from it.
  [[nodiscard]] std::shared_ptr<const Bundle> bundle_of(json::Value root) const;

  [[nodiscard]] bool knows(json::Value schema) const { return owners_.contains(schema.node()); }
  /// For a schema that this registry returned, or one of its subschemas.
  [[nodiscard]] const Resource& resource_of(json::Value schema) const { return *owners_.at(schema.node()); }

  /// The schema that `reference`, a string in `from`, names. Empty if no file holds its URI; a file
  /// that is read later may yet declare it.
  std::optional<json::Value> resolve(const Resource& from, json::Value reference);
  [[noreturn]] void refuse_unresolved(const Resource& from, json::Value reference) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> candidate_files(const Resource& from,
                                                                   std::string_view reference) const;
  const Document* find_document(const Resource& from, std::string_view reference);
  const Document* find_bundled(const Resource& from, const std::string& target);
  const Document& read(const std::filesystem::path& path);
  using Bundles = std::map<const Document*, std::shared_ptr<const Bundle>>;
  std::shared_ptr<const Bundle> pack(const Document& document, Bundles& packed, std::size_t depth) const;

  Resource& index(const Document& document, const std::string& address, Dialect inherited);
  void scan(json::Value schema, Resource& enclosing);
  Resource& identify(json::Value schema, Resource& enclosing);
  Dialect read_dialect(const Resource& from, json::Value name);

  json::Value follow_fragment(Resource& resource, const Resource& from, json::Value reference);
  const NodesByName& children_of(json::Value container);

  const Options& options_;
  std::deque<Document>& documents_;
  std::vector<std::string>& warnings_;

  std::deque<Resource> resources_;
  std::map<std::string, Resource*> by_uri_;
  std::map<std::string, const Document*> by_path_;
  std::map<const Document*, std::map<std::string, const Document*>> links_;  // by what references say
  std::vector<std::pair<const Bundle*, const Document*>> bundled_;           // the root is first
  std::unordered_map<const json::Node*, Resource*> owners_;
  std::map<const json::Node*, NodesByName> children_;  // so that many pointers into "$defs" are not quadratic
};

}  // namespace weir::jsonschema
