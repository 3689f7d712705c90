#include "jsonschema/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "jsonschema/keywords.hpp"
#include "jsonschema/limits.hpp"
#include "jsonschema/syntax.hpp"
#include "jsonschema/uri.hpp"

namespace weir::jsonschema {
namespace {

namespace fs = std::filesystem;
using json::Kind;
using json::Value;

constexpr std::size_t shown_uri_characters = 300;

std::string show(std::string_view address) { return printable(address, shown_uri_characters); }

fs::path absolute_path(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
  return error ? path : absolute;
}

std::optional<Value> as_string(std::optional<Value> value) {
  return value && value->is(Kind::string) ? value : std::nullopt;
}

std::optional<Value> member_of(Value schema, std::string_view name) {
  return schema.is(Kind::object) ? schema.find(name) : std::nullopt;
}

/// Takes one step off the front of a JSON pointer.
std::string take_step(std::string_view& pointer) {
  const std::string_view escaped = pointer.substr(1, pointer.find('/', 1) - 1);
  pointer.remove_prefix(escaped.size() + 1);
  std::string step;
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    const std::string_view pair = escaped.substr(i, 2);
    if (pair == "~0" || pair == "~1") {
      step += escaped[++i] == '0' ? '~' : '/';
    } else {
      step += escaped[i];
    }
  }
  return step;
}

std::string suggest_among(std::string_view name, const NodesByName& known) {
  std::vector<std::string> names;
  for (const auto& [candidate, node] : known) names.push_back(candidate);
  return suggest(name, names);
}

std::string mapping_hint(std::string_view target) {
  const std::size_t slash = target.rfind('/');
  return fmt::format(
      "schemas are read from files, never from the network: map a URI prefix such as {} to a folder with the "
      "source property SCHEMA_REFS='PREFIX=FOLDER' or the flag --schema-ref PREFIX=FOLDER",
      show(target.substr(0, (slash == std::string_view::npos ? target.rfind(':') : slash) + 1)));
}

}  // namespace

Value Registry::add_file(const fs::path& path) {
  const Document& document = read(path);
  return index(document, uri::from_path(document.folder() / path.filename()),
               {.draft = options_.default_draft})
      .root;
}

Value Registry::add_text(std::string_view text, const fs::path& folder) {
  const Document& document =
      documents_.emplace_back("the inline schema", std::string(text), absolute_path(folder));
  return index(document, uri::from_path(document.folder() / ""), {.draft = options_.default_draft}).root;
}

Value Registry::add_bundle(const Bundle& bundle) {
  const Document& document = documents_.emplace_back("the JSON Schema", bundle.text, "");
  bundled_.emplace_back(&bundle, &document);
  return index(document, "bundle:///", {.draft = options_.default_draft}).root;
}

std::shared_ptr<const Bundle> Registry::bundle_of(Value root) const {
  Bundles packed;
  return pack(*resource_of(root).document, packed, 0);
}

/// Null for a document that is being packed, and for an official metaschema, which has no folder.
std::shared_ptr<const Bundle> Registry::pack(const Document& document, Bundles& packed,
                                             std::size_t depth) const {
  if (document.folder().empty() || depth > limits::json_depth) return nullptr;
  const auto [entry, is_new] = packed.try_emplace(&document);
  if (!is_new) return entry->second;
  auto bundle = std::make_shared<Bundle>(document.text());
  if (links_.contains(&document)) {
    for (const auto& [name, target] : links_.at(&document)) {
      if (auto inner = pack(*target, packed, depth + 1))
        bundle->references.emplace_back(name, std::move(inner));
    }
  }
  return entry->second = std::move(bundle);
}

std::optional<Value> Registry::resolve(const Resource& from, Value reference) {
  // A fragment alone stays in its resource, even if another one claims the same URI.
  if (reference.text().starts_with('#'))
    return follow_fragment(*owners_.at(from.root.node()), from, reference);
  const std::string target = uri::resolve(from.uri, reference.text());
  const auto known = by_uri_.find(target);
  const bool is_new = known == by_uri_.end();
  const Document* document = is_new ? find_document(from, reference.text()) : known->second->document;
  if (document == nullptr) return std::nullopt;
  links_[from.document].emplace(reference.text().substr(0, reference.text().find('#')), document);
  return follow_fragment(is_new ? index(*document, target, from.dialect) : *known->second, from, reference);
}

void Registry::refuse_unresolved(const Resource& from, Value reference) const {
  const std::string target = uri::resolve(from.uri, reference.text());
  std::string message = "cannot resolve the reference " + quote(reference.text());
  if (!bundled_.empty())
    from.document->refuse(reference, message + ": it is not among the schema's references");
  if (target != reference.text() && !uri::to_path(target)) message += " to " + show(target);
  if (const std::vector<fs::path> tried = candidate_files(from, reference.text()); !tried.empty()) {
    message += ": there is no file " + show(tried.front().native());
  }
  from.document->refuse(reference, message, mapping_hint(target));
}

std::vector<fs::path> Registry::candidate_files(const Resource& from, std::string_view reference) const {
  const std::string target = uri::resolve(from.uri, reference);
  std::vector<fs::path> files;
  std::size_t longest = 0;
  for (const auto& [prefix, folder] : options_.reference_folders) {
    if (!target.starts_with(prefix)) continue;
    const fs::path inside =
        fs::path(uri::decode(target.substr(prefix.size()))).relative_path().lexically_normal();
    if (!inside.empty() && *inside.begin() == "..") continue;
    files.insert(prefix.size() > longest ? files.begin() : files.end(),
                 inside.empty() ? folder : folder / inside);
    longest = std::max(longest, prefix.size());
  }
  if (const std::optional<fs::path> path = uri::to_path(target)) {
    files.push_back(*path);
    return files;
  }
  // Schemas that are published side by side are usually stored side by side.
  const fs::path& folder = from.document->folder();
  const auto add_neighbour = [&](const std::optional<fs::path>& way) {
    if (way && !folder.empty()) files.push_back((folder / *way).lexically_normal());
  };
  const Resource* outermost = &from;
  while (outermost->parent != nullptr) outermost = outermost->parent;
  // As written, since a URI drops each ".." that would climb above its root.
  if (reference.starts_with("../") && outermost == &from) {
    add_neighbour(uri::decode(reference.substr(0, reference.find('#'))));
  }
  add_neighbour(uri::relative_path(outermost->uri, target));
  add_neighbour(uri::relative_path(from.uri, target));
  return files;
}

const Document* Registry::find_document(const Resource& from, std::string_view reference) {
  const std::string target = uri::resolve(from.uri, reference);
  if (const std::optional<std::string_view> text = official_metaschema(target)) {
    const Document*& document = by_path_[target];
    if (document == nullptr)
      document = &documents_.emplace_back("the metaschema " + target, std::string(*text), "");
    return document;
  }
  if (!bundled_.empty()) return find_bundled(from, target);
  for (const fs::path& file : candidate_files(from, reference)) {
    for (const char* extension : {"", ".json", ".schema.json"}) {
      const std::string path = file.native() + extension;
      std::error_code error;
      if (!path.contains('\0') && fs::is_regular_file(path, error)) return &read(path);
    }
  }
  return nullptr;
}

/// Among the document's own references, and then among those of the others.
const Document* Registry::find_bundled(const Resource& from, const std::string& target) {
  const std::pair<std::string, std::shared_ptr<const Bundle>>* found = nullptr;
  for (const auto& [bundle, document] : bundled_) {
    if (found != nullptr && document != from.document) continue;
    for (const auto& reference : bundle->references) {
      if (uri::resolve(from.uri, reference.first) == target) found = &reference;
    }
  }
  if (found == nullptr) return nullptr;
  for (const auto& [bundle, document] : bundled_) {
    if (bundle == found->second.get()) return document;
  }
  const Document& document =
      documents_.emplace_back("the JSON Schema " + show(found->first), found->second->text, "");
  bundled_.emplace_back(found->second.get(), &document);
  return &document;
}

std::vector<fs::path> Registry::files() const {
  std::vector<fs::path> paths;
  paths.reserve(by_path_.size());
  for (const auto& [path, document] : by_path_) paths.emplace_back(path);
  return paths;
}

const Document& Registry::read(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  const Document*& document = by_path_[error ? path : real];
  if (document != nullptr) return *document;
  if (documents_.size() >= limits::schema_files) {
    throw UsageError(fmt::format("cannot read the schema {}: one schema may use at most {}",
                                 show(path.native()), count_of(limits::schema_files, "file")));
  }
  document = &documents_.emplace_back("the schema " + show(path.native()),
                                      read_text_file(path, "schema", limits::schema_bytes),
                                      absolute_path(path).parent_path());
  return *document;
}

Resource& Registry::index(const Document& document, const std::string& address, Dialect inherited) {
  const Value root = document.root();
  if (!owners_.contains(root.node())) {
    resources_.push_back(
        {.document = &document, .root = root, .uri = uri::resolve(address, ""), .dialect = inherited});
    scan(root, resources_.back());
  }
  Resource* resource = owners_.at(root.node());
  by_uri_.try_emplace(uri::resolve(address, ""), resource);
  return *resource;
}

void Registry::scan(Value schema, Resource& enclosing) {
  if (owners_.contains(schema.node())) return;
  Resource& resource = schema.is(Kind::object) ? identify(schema, enclosing) : enclosing;
  owners_[schema.node()] = &resource;
  for (const Value subschema : check_syntax(*resource.document, schema, resource.dialect, warnings_)) {
    scan(subschema, resource);
  }
}

/// Records the URI and the anchors that a schema declares, and returns the resource it belongs to.
Resource& Registry::identify(Value schema, Resource& enclosing) {
  const bool is_root = schema.node() == enclosing.root.node();
  const std::optional<Value> metaschema = as_string(schema.find("$schema"));
  const bool may_switch = metaschema && (is_root || schema.find("$id") || schema.find("id"));
  const Dialect dialect = may_switch ? read_dialect(enclosing, *metaschema) : enclosing.dialect;
  if (is_root) enclosing.dialect = dialect;

  const Keywords keywords(schema, dialect);
  Resource* resource = &enclosing;
  const std::optional<Value> id =
      as_string(keywords[dialect.draft == Draft::draft4 ? Keyword::old_id : Keyword::id]);
  if (id && !id->text().empty() && !id->text().starts_with('#')) {
    const std::string address = uri::resolve(enclosing.uri, id->text());
    if (!is_root && address != enclosing.uri) {
      resources_.push_back(
          {.document = enclosing.document, .root = schema, .dialect = dialect, .parent = &enclosing});
      resource = &resources_.back();
    }
    resource->uri = address;
    if (by_uri_.try_emplace(address, resource).first->second != resource) {
      warn(warnings_, *resource->document, *id,
           "an earlier schema is also called " + show(address) + ", and references go to that one");
    }
  }

  if (id && id->text().contains('#')) resource->anchors.try_emplace(uri::fragment(id->text()), schema.node());
  for (const Keyword keyword : {Keyword::anchor, Keyword::dynamic_anchor}) {
    const std::optional<Value> name = as_string(keywords[keyword]);
    if (!name) continue;
    resource->anchors.emplace(name->text(), schema.node());
    if (keyword == Keyword::dynamic_anchor) resource->dynamic_anchors.emplace(name->text(), schema.node());
  }
  if (keywords.is_true(Keyword::recursive_anchor) && schema.node() == resource->root.node()) {
    resource->dynamic_anchors.emplace(recursive_anchor_name, schema.node());
  }
  return *resource;
}

/// Follows "$schema" to an official draft. The nearest "$vocabulary" on the way picks the keywords.
Dialect Registry::read_dialect(const Resource& from, Value name) {
  std::optional<Draft> draft = official_draft(name.text(), options_.default_draft);
  std::optional<Value> vocabularies;
  std::optional<Value> next = name;
  for (std::size_t hops = 0; !draft && next && hops < limits::metaschema_chain; ++hops) {
    const std::string target = uri::resolve(from.uri, next->text());
    const auto known = by_uri_.find(target);
    const Document* document =
        known == by_uri_.end() ? find_document(from, next->text()) : known->second->document;
    if (document == nullptr) {
      from.document->refuse(
          name, "unknown \"$schema\" " + quote(next->text()),
          "the drafts are 4, 6, 7, 2019-09 and 2020-12, as in "
          "\"https://json-schema.org/draft/2020-12/schema\"; for a metaschema of your own, " +
              mapping_hint(target));
    }
    const Value metaschema = known == by_uri_.end() ? document->root() : known->second->root;
    if (!vocabularies) vocabularies = member_of(metaschema, "$vocabulary");
    next = as_string(member_of(metaschema, "$schema"));
    if (next) draft = official_draft(next->text(), options_.default_draft);
  }

  Dialect dialect{.draft = draft.value_or(options_.default_draft)};
  if (dialect.draft < Draft::draft2019_09 || !vocabularies || !vocabularies->is(Kind::object)) return dialect;
  dialect.vocabularies = core_vocabulary;
  for (const json::Member entry : vocabularies->members()) {
    const bool required = entry.value.is(Kind::boolean) && entry.value.boolean();
    if (!dialect.add_vocabulary(entry.name, required) && required) {
      from.document->refuse(name, "the metaschema requires the unknown vocabulary " + quote(entry.name));
    }
  }
  return dialect;
}

Value Registry::follow_fragment(Resource& resource, const Resource& from, Value reference) {
  const auto look_up = [&](const NodesByName& known, const std::string& name, std::string_view what) {
    const auto found = known.find(name);
    if (found == known.end()) {
      from.document->refuse(reference,
                            fmt::format("cannot resolve the reference {}: there is no {} {}",
                                        quote(reference.text()), what, quote(name)),
                            suggest_among(name, known));
    }
    return Value(found->second);
  };
  const std::string fragment = uri::fragment(reference.text());
  if (!fragment.empty() && !fragment.starts_with('/')) return look_up(resource.anchors, fragment, "anchor");

  Value place = resource.root;
  Resource* owner = &resource;
  for (std::string_view rest = fragment; !rest.empty();) {
    place = look_up(children_of(place), take_step(rest), "entry");
    if (const auto known = owners_.find(place.node()); known != owners_.end()) owner = known->second;
  }
  scan(place, *owner);  // it may lie under a keyword that is not known to hold schemas
  return place;
}

const NodesByName& Registry::children_of(Value container) {
  const auto [entry, is_new] = children_.try_emplace(container.node());
  NodesByName& children = entry->second;
  if (is_new && container.is(Kind::object)) {
    for (const json::Member member : container.members())
      children[std::string(member.name)] = member.value.node();
  } else if (is_new && container.is(Kind::array)) {
    for (const Value element : container.elements())
      children.emplace(std::to_string(children.size()), element.node());
  }
  return children;
}

}  // namespace weir::jsonschema
