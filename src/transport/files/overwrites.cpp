#include "transport/files/overwrites.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir::files {
namespace {

namespace fs = std::filesystem;

/// Something that the run writes to, as a message puts it.
struct Writer {
  std::string what;
  const Target* target = nullptr;
  std::string hint = "nothing was changed; write to another file";

  [[noreturn]] void refuse(std::string_view other) const {
    throw UsageError(fmt::format("{}, {}, is also {}", what, target->name(), other), hint);
  }

  void refuse_sharing_with(const Writer& other) const {
    if ((target->is_file() || other.target->is_file()) && target->is(*other.target))
      refuse(fmt::format("{} ({})", other.what, other.target->name()));
  }
};

Writer writer_of(const OutputRoute& route) {
  if (!route.topic) return {.what = "the capture", .target = &route.target};
  Writer writer{.what = "the output for " + quote(route.name), .target = &route.target};
  if (route.is_default)
    writer.hint += fmt::format(" with --output {}=FILE or --output-dir DIR", printable(route.name));
  return writer;
}

Writer writer_of(const Target& console) { return {.what = "the place for printed rows", .target = &console}; }

void refuse_reading_back(const Writer& writer, std::span<const InputFile> inputs,
                         std::span<const fs::path> protected_files) {
  for (const InputFile& input : inputs) {
    // A terminal or a socket does not give back what is written to it.
    if ((input.is_regular() || S_ISFIFO(input.status().st_mode)) && writer.target->is(input.status())) {
      writer.refuse(fmt::format("an input ({})", input.name()));
    }
  }
  for (const fs::path& path : protected_files) {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && writer.target->is(status)) {
      writer.refuse(fmt::format("a file that the run depends on ({})", path.string()));
    }
  }
}

}  // namespace

OverwriteGuard::OverwriteGuard(std::span<const OutputRoute> outputs, const runtime::Topology& topology,
                               std::span<const InputFile> inputs, std::span<const fs::path> protected_files)
    : outputs_(outputs), inputs_(inputs), protected_files_(protected_files) {
  if (std::ranges::contains(topology.steps, runtime::Step::Kind::console, &runtime::Step::kind))
    console_ = Target::locate("-");
  for (std::size_t i = 0; i < outputs.size(); ++i) check(outputs[i], outputs.first(i));
  if (console_) refuse_reading_back(writer_of(*console_), inputs, protected_files);
}

void OverwriteGuard::check(const OutputRoute& route, std::span<const OutputRoute> others) const {
  const Writer writer = writer_of(route);
  refuse_reading_back(writer, inputs_, protected_files_);
  for (const OutputRoute& other : others) writer.refuse_sharing_with(writer_of(other));
  if (console_) writer_of(*console_).refuse_sharing_with(writer);
}

}  // namespace weir::files
