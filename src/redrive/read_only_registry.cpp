#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "formats/registry/registry.hpp"
#include "redrive/rehearsal.hpp"

namespace weir::redrive {
namespace {

using formats::SchemaText;
using formats::registry::Entry;
using formats::registry::Registry;

/// What would be registered gets an id from the top of the range, since a later stage may read it back.
class ReadOnlyRegistry final : public Registry {
 public:
  explicit ReadOnlyRegistry(std::shared_ptr<Registry> real) : real_(std::move(real)) {}

  std::optional<Entry> by_id(std::int32_t id) override {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto found = own_.find(id); found != own_.end())
        return Entry{.id = id, .schema = found->second};
    }
    return real_->by_id(id);
  }
  std::optional<Entry> by_guid(std::string_view guid) override { return real_->by_guid(guid); }
  std::optional<Entry> latest(const std::string& subject) override { return real_->latest(subject); }
  std::optional<Entry> by_version(const std::string& subject, std::int32_t version) override {
    return real_->by_version(subject, version);
  }

  std::int32_t id_for(const std::string& /*subject*/, const SchemaText& schema) override {
    const std::scoped_lock lock(mutex_);
    const std::int32_t id = std::numeric_limits<std::int32_t>::max() - static_cast<std::int32_t>(own_.size());
    own_[id] = std::make_shared<const SchemaText>(schema);
    return id;
  }

 private:
  std::shared_ptr<Registry> real_;
  std::mutex mutex_;
  std::map<std::int32_t, std::shared_ptr<const SchemaText>> own_;
};

}  // namespace

std::shared_ptr<Registry> read_only(std::shared_ptr<Registry> real) {
  return std::make_shared<ReadOnlyRegistry>(std::move(real));
}

}  // namespace weir::redrive
