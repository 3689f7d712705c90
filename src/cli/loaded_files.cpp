#include "cli/loaded_files.hpp"

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "transport/files/input_file.hpp"
#include "transport/files/routes.hpp"
#include "transport/files/row_file.hpp"
#include "transport/files/row_forms.hpp"
#include "transport/files/source.hpp"

namespace weir::cli {
namespace {

class LoadedFile final : public kafka::RowFile {
 public:
  LoadedFile(const std::filesystem::path& path, runtime::TopicId topic, const runtime::Topology& topology)
      : topology_(topology), file_(path, [this] { return is_cut_short_.load(); }) {
    facts_ = {.topic = topic, .name = file_.name()};
    origin_ = file_.is_standard_input() ? file_.path() : file_.path() + " (pipe)";
    if (!file_.is_regular()) return;
    files::refuse_foreign_file(file_, topology.topics[topic].rows.syntax != runtime::RowSyntax::text);
    facts_.bytes = file_.size();
    // Without its folder, so that any path to it, and a copy on another machine, is the same load.
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(path, error);
    if (error || file_.is_standard_input()) return;
    facts_.lasting_name = real.filename().string();
    origin_ = real.filename() == path.filename() ? file_.path() : real.string();
  }

  [[nodiscard]] const Facts& facts() const override { return facts_; }

  [[nodiscard]] std::optional<kafka::RowBatch> read(std::atomic<std::uint64_t>& progress) override {
    if (!source_) source_ = files::open_row_file(file_, topology_, facts_.topic, forms_, progress);
    auto batch = std::make_shared<files::Batch>();
    if (!source_->read(*batch)) return std::nullopt;
    kafka::RowBatch result;
    result.rows.reserve(batch->entries.size());
    for (const files::Batch::Entry& entry : batch->entries) {
      result.rows.push_back({.record = entry.record});
      result.rows.back().record.file = origin_;
    }
    for (const files::Batch::Rejection& rejection : batch->rejections)
      result.rows[rejection.entry].fault = &rejection.fault;
    result.memory = std::move(batch);
    return result;
  }

  void cut_short() override { is_cut_short_ = true; }

 private:
  const runtime::Topology& topology_;
  std::atomic<bool> is_cut_short_ = false;
  files::InputFile file_;
  Facts facts_;
  /// The `file` of its rows' letters. A redrive finds the load by it, so it ends in the lasting name, or in
  /// none.
  std::string origin_;
  files::RowForms forms_;
  std::unique_ptr<files::Source> source_;
};

}  // namespace

kafka::RowFiles open_loaded_files(std::span<const files::TopicFile> inputs,
                                  const runtime::Topology& topology) {
  kafka::RowFiles opened;
  for (const files::InputRoute& route : files::plan_some_inputs(inputs, topology))
    opened.push_back(std::make_unique<LoadedFile>(route.path, route.topic.value(), topology));
  return opened;
}

}  // namespace weir::cli
