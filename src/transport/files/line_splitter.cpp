#include <algorithm>

#include "base/text.hpp"
#include "transport/files/splitter.hpp"

namespace weir::files {
namespace {

bool is_blank(std::string_view text) { return std::ranges::all_of(text, is_space); }

class LineSplitter final : public Splitter {
 public:
  explicit LineSplitter(std::size_t max_row_bytes) : max_row_bytes_(max_row_bytes) {}

  std::size_t split(std::string_view text, Next next, std::vector<Row>& rows) override {
    std::size_t start = 0;
    for (std::size_t end = text.find('\n', searched_); end != std::string_view::npos;
         end = text.find('\n', start)) {
      add(text.substr(start, end - start), Flaw::none, rows);
      start = end + 1;
    }
    if (next != Next::more) {
      add(text.substr(start), next == Next::stop ? Flaw::interrupted : Flaw::none, rows);
      return text.size();
    }
    const std::string_view rest = skip_if_too_large(text.substr(start));
    searched_ = rest.size();
    return text.size() - rest.size();
  }

 private:
  void add(std::string_view line, Flaw flaw, std::vector<Row>& rows) {
    ++line_;
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (skipped_ == 0) line = without_marks(line);
    if (skipped_ + line.size() > max_row_bytes_) [[unlikely]] {
      if (skipped_data_ || !is_blank(line)) {
        rows.push_back({.line = line_, .flaw = Flaw::too_large, .skipped_bytes = skipped_ + line.size()});
      }
      skipped_ = 0;
      skipped_data_ = false;
    } else if (line.empty() || (is_space(line.front()) && is_blank(line))) {
      return;
    } else {
      rows.push_back({.text = line, .line = line_, .flaw = flaw});
    }
  }

  /// Returns what must be kept of an unfinished line.
  std::string_view skip_if_too_large(std::string_view part) {
    if (skipped_ == 0) part = without_marks(part);
    if (skipped_ + part.size() <= max_row_bytes_ + 1) return part;
    // The last byte stays, since it may be the CR of a line end.
    const std::string_view skipped = part.substr(0, part.size() - 1);
    skipped_ += skipped.size();
    skipped_data_ = skipped_data_ || !is_blank(skipped);
    return part.substr(skipped.size());
  }

  std::size_t max_row_bytes_;
  std::int64_t line_ = 0;
  std::size_t searched_ = 0;
  std::uint64_t skipped_ = 0;
  bool skipped_data_ = false;
};

}  // namespace

std::unique_ptr<Splitter> make_line_splitter(std::size_t max_row_bytes) {
  return std::make_unique<LineSplitter>(max_row_bytes);
}

}  // namespace weir::files
