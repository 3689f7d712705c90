#include "formats/registry/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "formats/registry/backend.hpp"
#include "formats/registry/limits.hpp"
#include "formats/registry/table.hpp"
#include "json/parser.hpp"
#include "types/number_text.hpp"

namespace weir::formats::registry {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view layout_file = "weir-schemas";
constexpr std::string_view layout_version = "1";

std::string show(const fs::path& path) { return printable(path.native()); }

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
  throw RunError(fmt::format("cannot save a schema in {}: {}", show(path), describe_errno(code)));
}

/// An open file or folder.
class Handle {
 public:
  Handle(const fs::path& path, int flags) : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail_to_write(path, errno);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { ::close(descriptor_); }

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Keeps other processes from changing the folder.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : handle_(folder, O_RDONLY | O_DIRECTORY) {
    while (::flock(handle_.get(), LOCK_EX) != 0) {
      if (errno != EINTR) fail_to_write(folder, errno);
    }
  }

 private:
  Handle handle_;
};

/// A reader sees the whole file or none. The folder is locked, so the draft's name is free.
void write_whole(const fs::path& path, std::string_view text) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) fail_to_write(path, error.value());
  const fs::path draft = path.parent_path() / ".draft";
  const Handle file(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  while (!text.empty()) {
    const ssize_t written = ::write(file.get(), text.data(), text.size());
    if (written < 0 && errno != EINTR) fail_to_write(path, errno);
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  if (::fsync(file.get()) != 0) fail_to_write(path, errno);
  fs::rename(draft, path, error);
  if (error) fail_to_write(path, error.value());
}

/// All but hidden entries. A folder that is missing has none.
std::vector<fs::path> list(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    if (!at->path().filename().native().starts_with('.')) paths.push_back(at->path());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw UsageError(fmt::format("cannot read the schema folder {}: {}", show(folder), error.message()));
  return paths;
}

[[noreturn]] void refuse(const fs::path& file, std::string_view cause) {
  throw UsageError(fmt::format("the saved schema {} {}", show(file), cause),
                   "docs/registry.md gives the layout of a schema folder");
}

Stored read_schema(const fs::path& file) {
  const std::string text = read_text_file(file, "saved schema", limits::registry_answer_bytes);
  json::Parser parser;
  const std::optional<json::Value> object = parser.parse(text);
  if (!object) {
    const json::SyntaxError error = parser.error();
    refuse(file, fmt::format("is not valid JSON: at byte {}, {}", error.offset, error.message));
  }
  std::optional<Stored> stored = read_stored(*object);
  if (!stored) refuse(file, R"(needs a "schema" string, and a name, subject and version in each reference)");
  return std::move(*stored);
}

std::int32_t number_of(const fs::path& file) {
  const std::int64_t number = parse_integer(file.stem().native()).value_or(-1);
  if (number < 0 || !std::in_range<std::int32_t>(number) || file.extension() != ".json")
    refuse(file, "should be named by its number, as in 21.json");
  return static_cast<std::int32_t>(number);
}

void check_layout(const fs::path& folder) {
  std::error_code error;
  if (!fs::exists(folder / layout_file, error)) return;
  const std::string version = read_text_file(folder / layout_file, "file", limits::kib);
  if (trim(version) == layout_version) return;
  throw UsageError(fmt::format("the schema folder {} has layout {}, and this weir reads layout {}",
                               show(folder), quote(trim(version)), layout_version));
}

Table read_table(const fs::path& folder) {
  check_layout(folder);
  Table table;
  for (const fs::path& file : list(folder / "ids")) {
    const std::int32_t id = number_of(file);
    (table.ids[id] = read_schema(file)).id = id;
  }
  for (const fs::path& file : list(folder / "guids")) table.guids[file.stem()] = read_schema(file);
  for (const fs::path& subject : list(folder / "subjects")) {
    for (const fs::path& file : list(subject)) {
      const std::int32_t version = number_of(file);
      Stored schema = read_schema(file);
      schema.version = version;
      if (schema.id == 0) refuse(file, R"(needs an "id")");
      if (!table.ids.try_emplace(schema.id, schema).first->second.same_schema(schema))
        refuse(file, fmt::format("has the id {}, which another schema there has too", schema.id));
      table.subjects[subject.filename()][version] = std::move(schema);
    }
  }
  return table;
}

/// Adds files to a folder, which the caller has locked.
class Shelf {
 public:
  explicit Shelf(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  void save_id(Stored schema) const {
    schema.version = 0;
    save(folder_ / "ids" / fmt::format("{}.json", schema.id), schema);
  }
  void save_guid(const std::string& guid, const Stored& schema) const {
    save(folder_ / "guids" / (guid + ".json"), schema);
  }
  void save_version(const std::string& subject, const Stored& schema) const {
    save_id(schema);
    save(folder_ / "subjects" / escape(subject) / fmt::format("{}.json", schema.version), schema);
  }

 private:
  void save(const fs::path& file, const Stored& schema) const {
    std::error_code error;
    if (!fs::exists(folder_ / layout_file, error))
      write_whole(folder_ / layout_file, std::string(layout_version) + "\n");
    if (!fs::exists(file, error)) {
      write_whole(file, to_json(schema) + "\n");
    } else if (!read_schema(file).same_schema(schema)) {
      throw RunError(fmt::format("cannot save a schema as {}: that file holds another", show(file)),
                     "the folder has schemas from another registry or run; use a new folder");
    }
  }

  fs::path folder_;
};

class InFolder final : public Linked<Registry>, Backend {
 public:
  explicit InFolder(const fs::path& folder) : shelf_(folder), table_(read_table(folder)) {}

 private:
  Backend& backend() override { return *this; }

  std::optional<Stored> find_id(std::int32_t id) override {
    const std::scoped_lock lock(mutex_);
    return table_.find_id(id);
  }
  std::optional<Stored> find_guid(const std::string& guid) override {
    const std::scoped_lock lock(mutex_);
    return table_.find_guid(guid);
  }
  std::optional<Stored> find_version(const std::string& subject, std::int32_t version) override {
    const std::scoped_lock lock(mutex_);
    return table_.find_version(subject, version);
  }

  void enroll(const std::string& subject, Stored& schema) override {
    const std::scoped_lock lock(mutex_);
    if (table_.place(subject, schema)) return;
    // Another run may have taken the next id since the folder was read.
    const FolderLock folder_lock(shelf_.folder());
    table_ = read_table(shelf_.folder());
    if (table_.place(subject, schema)) return;
    shelf_.save_version(subject, schema);
    table_.add(subject, schema);
  }

  Shelf shelf_;
  std::mutex mutex_;
  Table table_;
};

class FolderCopier final : public Copier {
 public:
  FolderCopier(std::shared_ptr<Registry> from, const fs::path& folder)
      : from_(std::move(from)), shelf_(folder) {}

  bool copy_id(std::int32_t id) override {
    return copy(from_->by_id(id), [&](const Stored& schema) { shelf_.save_id(schema); });
  }
  bool copy_guid(std::string_view guid) override {
    return copy(from_->by_guid(guid),
                [&](const Stored& schema) { shelf_.save_guid(format_guid(guid), schema); });
  }
  bool copy_latest(const std::string& subject) override {
    return copy_version(subject, from_->latest(subject));
  }

 private:
  bool copy_version(const std::string& subject, const std::optional<Entry>& entry) {
    return copy(entry, [&](const Stored& schema) { shelf_.save_version(subject, schema); });
  }

  /// References go first, so that a copy that is cut short leaves no schema without them.
  bool copy(const std::optional<Entry>& entry, const std::function<void(const Stored&)>& save) {
    if (!entry) return false;
    Stored stored{.id = entry->id,
                  .version = entry->version,
                  .type = std::string(type_name(entry->schema->language)),
                  .text = entry->schema->text};
    for (const SchemaText::Reference& reference : entry->schema->references) {
      const auto& [name, schema, subject, version] = reference;
      if (!copied_.contains({subject, version})) copy_version(subject, from_->by_version(subject, version));
      copied_.emplace(subject, version);
      stored.links.push_back({.name = name, .subject = subject, .version = version});
    }
    const FolderLock lock(shelf_.folder());
    save(stored);
    return true;
  }

  std::shared_ptr<Registry> from_;
  Shelf shelf_;
  std::set<std::pair<std::string, std::int32_t>> copied_;
};

}  // namespace

std::shared_ptr<Registry> open_folder(const fs::path& folder) { return std::make_shared<InFolder>(folder); }

std::unique_ptr<Copier> make_copier(std::shared_ptr<Registry> from, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_to_write(folder, error.value());
  check_layout(folder);
  return std::make_unique<FolderCopier>(std::move(from), folder);
}

}  // namespace weir::formats::registry
