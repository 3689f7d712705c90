#include <algorithm>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "transport/files/splitter.hpp"

namespace weir::files {
namespace {

/// A quote that is open at the end of a line joins the next lines to its row, but only if they close it
/// properly and give the row the right number of fields. Otherwise the first line is damaged by itself,
/// and the others are read again as rows. So a stray quote costs one row, not the rest of the file.
class CsvSplitter final : public Splitter {
 public:
  CsvSplitter(CsvShape shape, std::size_t max_row_bytes) : shape_(shape), max_row_bytes_(max_row_bytes) {}

  std::size_t split(std::string_view text, Next next, std::vector<Row>& rows) override {
    for (std::size_t start = 0;;) {
      const std::string_view rest = text.substr(start);
      const std::size_t end = rest.find('\n', std::max(open_.scanned, std::exchange(searched_, 0)));
      if (end != std::string_view::npos) {
        start += take_line(rest, end, Next::more, rows);
      } else if (next != Next::more) {
        if (rest.empty() && skipped_ == 0) return start;
        start += take_line(rest, rest.size(), next, rows);
      } else if (skipped_ == 0 && rest.size() <= max_row_bytes_ + 1) {
        searched_ = rest.size();
        return start;
      } else if (open_.lines > 0) {
        start += give_up(rest, rows);
      } else {
        // The last byte stays, since it may be the CR of a line end.
        skipped_ += rest.size() - 1;
        return text.size() - 1;
      }
    }
  }

 private:
  enum class Ending : std::uint8_t { closed, open, malformed };

  /// The row in hand.
  struct Open {
    std::int64_t lines = 0;  ///< Those that ended inside quotes.
    std::size_t first_line_bytes = 0;
    std::size_t scanned = 0;
    std::size_t fields = 1;
  };

  /// `rest` starts with the row in hand, and its latest line ends at `end`. Returns the bytes done with.
  std::size_t take_line(std::string_view rest, std::size_t end, Next next, std::vector<Row>& rows) {
    const std::size_t done = std::min(end + 1, rest.size());
    const std::string_view row = without_return(rest.substr(0, end));
    if (skipped_ + row.size() > max_row_bytes_) [[unlikely]] {
      if (open_.lines > 0) return give_up(rest, rows);
      rows.push_back({.line = line_++,
                      .flaw = Flaw::too_large,
                      .skipped_bytes = std::exchange(skipped_, 0) + row.size()});
      return done;
    }
    const bool is_first = open_.lines == 0;
    const std::string_view line =
        is_first ? without_marks(row) : rest.substr(open_.scanned, end - open_.scanned);
    const Ending ending = is_first && !line.contains('"') ? Ending::closed : scan(line, !is_first);
    const bool fits = ending == Ending::closed && (shape_.fields == 0 || open_.fields == shape_.fields);
    if (next == Next::stop || fits || (is_first && ending != Ending::open)) {
      add(row, next == Next::stop ? Flaw::interrupted : Flaw::none, rows);
      return done;
    }
    if (open_.lines++ == 0) open_.first_line_bytes = end;
    open_.scanned = done;
    const bool may_fit = ending == Ending::open && (shape_.fields == 0 || open_.fields <= shape_.fields);
    return may_fit && next == Next::more ? 0 : give_up(rest, rows);
  }

  Ending scan(std::string_view line, bool in_quotes) {
    for (std::size_t at = 0;; ++at, ++open_.fields) {
      if (!in_quotes && !line.substr(at).starts_with('"')) {
        at = line.find(shape_.delimiter, at);
        if (at == std::string_view::npos) return Ending::closed;
        continue;
      }
      at = find_closing_quote(line, std::exchange(in_quotes, false) ? at : at + 1);
      if (at == std::string_view::npos) return Ending::open;
      ++at;
      while (at < line.size() && is_padding(line[at])) ++at;
      if (at == line.size()) return Ending::closed;
      if (line[at] != shape_.delimiter) return Ending::malformed;
    }
  }

  static std::size_t find_closing_quote(std::string_view line, std::size_t from) {
    std::size_t at = line.find('"', from);
    while (at != std::string_view::npos && line.substr(at + 1).starts_with('"')) at = line.find('"', at + 2);
    return at;
  }

  std::size_t give_up(std::string_view rest, std::vector<Row>& rows) {
    const std::size_t size = std::exchange(open_, {}).first_line_bytes;
    add(without_return(rest.substr(0, size)), Flaw::unclosed_quote, rows);
    return std::min(size + 1, rest.size());
  }

  void add(std::string_view text, Flaw flaw, std::vector<Row>& rows) {
    const std::int64_t line = line_;
    line_ += std::exchange(open_, {}).lines + 1;
    text = without_marks(text);
    if (std::ranges::all_of(text, [&](char c) { return is_padding(c); })) return;
    if (line == 1 && shape_.has_delimiter_line) return;
    if (line == shape_.header_line) {
      if (shape_.fields > 1) header_ = text;
      return;
    }
    if (line < shape_.header_line) {
      if (text.find_first_not_of(shape_.delimiter) == std::string_view::npos) return;
      flaw = Flaw::before_header;
    }
    rows.push_back({.text = text, .line = line, .flaw = text == header_ ? Flaw::repeated_header : flaw});
  }

  [[nodiscard]] bool is_padding(char c) const { return is_space(c) && c != shape_.delimiter; }

  static std::string_view without_return(std::string_view line) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  CsvShape shape_;
  std::size_t max_row_bytes_;
  std::string header_;
  std::int64_t line_ = 1;
  Open open_;
  std::size_t searched_ = 0;
  std::uint64_t skipped_ = 0;
};

}  // namespace

std::unique_ptr<Splitter> make_csv_splitter(CsvShape shape, std::size_t max_row_bytes) {
  return std::make_unique<CsvSplitter>(shape, max_row_bytes);
}

}  // namespace weir::files
