#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "base/record.hpp"
#include "formats/common/payload.hpp"
#include "formats/registry/registry.hpp"

namespace weir::cli {

/// Copies the schemas that a topic's records name into a folder. Every call may throw RunError.
class SchemaSaver {
 public:
  /// Without a script there is no telling a frame from other bytes that start like one, such as a
  /// binary number. After this many that name no schema, keys or values are taken to have no frames.
  static constexpr std::size_t most_unknown_frames = 1000;

  /// Saves the latest versions of the topic's own subjects.
  SchemaSaver(std::shared_ptr<formats::registry::Registry> registry, const std::filesystem::path& folder,
              const std::string& topic);

  void add(const Record& record);
  /// Says what was saved, and what was not.
  void report() const;

 private:
  struct Side {
    std::string_view noun;
    std::string_view header;
    std::size_t unknown = 0;
    std::string first_unknown;
  };

  void add(Side& side, const Bytes& bytes, const Record& record);
  /// A schema that cannot be used is worth a warning, since the records are saved all the same.
  bool copy(const std::function<bool()>& copier);

  std::filesystem::path folder_;
  std::unique_ptr<formats::registry::Copier> copier_;
  formats::Payload payload_;
  Side keys_;
  Side values_;
  std::set<std::string, std::less<>> frames_;
  std::size_t named_ = 0;
  std::size_t subjects_ = 0;
};

}  // namespace weir::cli
