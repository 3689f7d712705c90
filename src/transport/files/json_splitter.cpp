#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "transport/files/splitter.hpp"
#include "transport/files/value_scanner.hpp"

namespace weir::files {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// How far the splitter looks past the place it has reached, and so the deepest margin it knows.
constexpr std::size_t peek_bytes = 1024;

std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// Whether `text` goes on with more of an object: a member or a closing brace. Empty if it is too short.
std::optional<bool> continues_object(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n,");
  if (first == npos) return std::nullopt;
  if (text[first] != '"') return text[first] == '}';
  std::size_t end = first + 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  const std::size_t after = text.find_first_not_of(" \t\r\n", end + 1);
  if (after == npos) return std::nullopt;
  return text[after] == ':';
}

/// Well-formed records are found by their brackets alone, however they are laid out. Where a record's
/// brackets or quotes do not pair up, the splitter goes back to its start and finds its end by
/// indentation instead: at the next line that opens or closes a value at the records' margin.
class JsonSplitter final : public Splitter {
 public:
  JsonSplitter(Layout layout, std::size_t max_row_bytes, std::string name)
      : unwraps_arrays_(layout == Layout::array), max_row_bytes_(max_row_bytes), name_(std::move(name)) {}

  std::size_t split(std::string_view text, Next next, std::vector<Row>& rows) override {
    text_ = text;
    last_ = next == Next::end;
    rows_ = &rows;
    while (advance()) {
    }
    if (next == Next::more) return release();
    if (next == Next::end) {
      finish();
    } else if (phase_ != Phase::between) {
      emit(text_.size(), Flaw::interrupted);
    }
    return text_.size();
  }

 private:
  enum class Phase : std::uint8_t { between, value, value_ended, damaged };
  /// The last thing before this place, and on this line.
  enum class After : std::uint8_t { opening, record, comma, damage };
  enum class Lead : std::uint8_t { nothing, punctuation, record };

  /// False once it needs more text.
  bool advance() {
    switch (phase_) {
      case Phase::between: return find_record();
      case Phase::value: return scan_value();
      case Phase::value_ended: return confirm_end();
      case Phase::damaged: return find_boundary();
    }
    std::unreachable();
  }

  bool find_record() {
    for (; at_ < text_.size(); ++at_) {
      const std::string_view ahead = text_.substr(at_, utf8::byte_order_mark.size());
      if (ahead == utf8::byte_order_mark) {
        at_ += ahead.size() - 1;
      } else if (!last_ && utf8::byte_order_mark.starts_with(ahead)) {
        return false;
      } else if (!take_separator(text_[at_])) {
        begin_record();
        return true;
      }
    }
    return false;
  }

  bool take_separator(char c) {
    if (c == '\n') {
      ++line_;
      indent_ = column_ = 0;
      lead_ = Lead::nothing;
      return true;
    }
    if (c == ',') {
      if (after_ == After::opening || after_ == After::comma) reject_comma(line_);
      after_ = After::comma;
      comma_line_ = line_;
    } else if (c == (in_array_ ? ']' : '[') && unwraps_arrays_) {
      if (in_array_ && after_ == After::comma) reject_comma(comma_line_);
      in_array_ = !in_array_;
      after_ = in_array_ ? After::opening : After::record;
    } else if (!is_space(c)) {
      return false;
    }
    ++column_;
    if (lead_ == Lead::nothing && is_space(c)) ++indent_;
    if (lead_ == Lead::nothing && !is_space(c)) lead_ = Lead::punctuation;
    return true;
  }

  void reject_comma(std::int64_t line) {
    rows_->push_back({.text = ",", .line = line, .flaw = Flaw::stray_comma});
  }

  void begin_record() {
    lacks_comma_ = in_array_ && after_ == After::record;
    start_ = at_;
    start_line_ = line_;
    start_lead_ = lead_;
    first_byte_ = text_[at_];
    if (is_opener(first_byte_)) margin_ = std::min(lead_ == Lead::record ? indent_ : column_, peek_bytes);
    // What opens with no bracket may be the inside of a record, and so lie deeper than the margin.
    const std::size_t margin = margin_.value_or(std::clamp<std::size_t>(indent_, 1, peek_bytes) - 1);
    scanner_ = ValueScanner(
        {.in_array = in_array_, .margin = margin, .first_indent = indent_, .wary = at_ < rescanned_until_});
    lead_ = Lead::record;
    phase_ = Phase::value;
  }

  bool scan_value() {
    const ValueScanner::Outcome outcome = scanner_.scan(text_, at_);
    if (outcome == ValueScanner::Outcome::ended) {
      phase_ = Phase::value_ended;
    } else if (outcome == ValueScanner::Outcome::broken || is_runaway()) {
      go_back();
    } else if (last_) {
      end_with_text();
    } else {
      return false;
    }
    return true;
  }

  /// Over the limit, and less likely one record than one that was cut short and all those after it.
  [[nodiscard]] bool is_runaway() const {
    const ValueScanner::Findings& found = scanner_.findings();
    return skipped_ == 0 && is_too_large() &&
           (found.first_line_in_doubt || (in_array_ && found.opens_at_margin && !found.is_flat));
  }

  void end_with_text() {
    const ValueScanner::Findings& found = scanner_.findings();
    if (!scanner_.is_inside()) {
      const char end = text_.empty() ? ' ' : text_.back();
      if (in_array_ && !is_closer(end) && end != '"' && !is_space(end)) {
        emit_unfinished();  // a number may have lost digits
      } else {
        phase_ = Phase::value_ended;
      }
    } else if (found.is_flat || (skipped_ > 0 && !found.opens_at_margin)) {
      emit_unfinished();
    } else {
      go_back();
    }
  }

  /// A block that closes away from its margin may have a brace too many, with the rest still to come.
  bool confirm_end() {
    const ValueScanner::Findings& found = scanner_.findings();
    if (found.is_block && found.last_indent > scanner_.setting().margin) {
      const std::string_view ahead = text_.substr(at_, peek_bytes);
      const std::optional<bool> continues = continues_object(ahead);
      if (!continues && ahead.size() < peek_bytes && !last_) return false;
      if (continues.value_or(false)) {
        go_back();
        return true;
      }
    }
    line_ += found.line_breaks;
    if (found.line_breaks > 0) indent_ = found.last_indent;
    emit(at_, Flaw::none);
    return true;
  }

  void go_back() {
    if (skipped_ > 0 || (scanner_.findings().first_line_in_doubt && start_lead_ == Lead::record)) give_up();
    rescanned_until_ = std::max(rescanned_until_, at_);  // keeps the work linear
    at_ = start_;
    phase_ = Phase::damaged;
  }

  bool find_boundary() {
    const std::size_t window = scanner_.setting().margin + std::string_view(", {").size();
    for (; (at_ = std::min(text_.find('\n', at_), text_.size())) < text_.size(); ++at_, ++line_) {
      const std::string_view line = text_.substr(at_ + 1, window);
      const std::size_t first = line.find_first_not_of(" \t,");
      if (first == npos && line.size() < window && !last_) return false;
      if (scanner_.findings().is_flat && line_ > start_line_ && line_opens_block()) give_up();
      if (first != npos && end_damage_at(line, first)) return true;
    }
    // With no boundary in sight, this may be a whole array on one line.
    const bool may_hide_others = scanner_.findings().first_line_in_doubt && start_lead_ != Lead::nothing;
    if (may_hide_others && (last_ || is_too_large())) give_up();
    if (last_) emit_unfinished();
    return false;
  }

  [[nodiscard]] bool line_opens_block() const {
    const std::string_view before = trim_end(text_.substr(start_, at_ - start_));
    return !before.empty() && (is_opener(before.back()) || before.back() == ':');
  }

  /// `line` is the start of the line after `at_`, and `first` its first byte that is no separator.
  bool end_damage_at(std::string_view line, std::size_t first) {
    const std::size_t indent = line.find_first_not_of(" \t");
    const std::size_t margin = scanner_.setting().margin;
    const char c = line[first];
    if (indent > margin || (!is_opener(c) && !is_closer(c))) return false;
    const bool closes_array = c == ']' && in_array_ && (first_byte_ != '[' || indent < margin);
    if (is_opener(c) || closes_array) {
      const std::string_view text = trim_end(text_.substr(start_, at_ - start_));
      emit(start_ + text.size() - (in_array_ && text.ends_with(',') ? 1 : 0), Flaw::none);
    } else {
      at_ += 1 + first + 1;
      ++line_;
      indent_ = indent;
      emit(at_, Flaw::none);
    }
    after_ = After::damage;
    return true;
  }

  [[noreturn]] void give_up() const {
    throw RunError(
        fmt::format("cannot read {}: the record that starts on line {} has brackets or quotes that do not "
                    "pair up, and the file's layout does not show where the next record starts",
                    name_, start_line_),
        skipped_ > 0 ? "mend that record"
                     : fmt::format("mend the record that starts with {}",
                                   printable(text_.substr(start_, at_ + 1 - start_), 60)));
  }

  void emit(std::size_t end, Flaw flaw) {
    const std::string_view text = trim_end(text_.substr(start_, end - start_));
    if (const std::uint64_t size = std::exchange(skipped_, 0) + text.size(); size > max_row_bytes_) {
      rows_->push_back({.line = start_line_, .flaw = Flaw::too_large, .skipped_bytes = size});
    } else {
      rows_->push_back({.text = text, .line = start_line_, .flaw = flaw, .lacks_comma = lacks_comma_});
    }
    phase_ = Phase::between;
    after_ = After::record;
  }

  void emit_unfinished() {
    emit(text_.size(), std::exchange(in_array_, false) ? Flaw::unclosed_array : Flaw::none);
  }

  void finish() {
    if (in_array_) {
      rows_->push_back({.line = line_ - (lead_ == Lead::nothing ? 1 : 0), .flaw = Flaw::unclosed_array});
    } else if (after_ == After::comma) {
      reject_comma(comma_line_);
    }
  }

  [[nodiscard]] bool is_too_large() const { return skipped_ + (at_ - start_) > max_row_bytes_ + peek_bytes; }

  /// Returns how much of the text is not needed again.
  std::size_t release() {
    if (phase_ == Phase::between) {
      start_ = at_;
    } else if (is_too_large()) {
      skipped_ += at_ - std::exchange(start_, at_);
    }
    at_ -= start_;
    rescanned_until_ -= std::min(rescanned_until_, start_);
    return std::exchange(start_, 0);
  }

  bool unwraps_arrays_;
  std::size_t max_row_bytes_;
  std::string name_;

  // The present call.
  std::string_view text_;
  bool last_ = false;
  std::vector<Row>* rows_ = nullptr;

  // The place in the text.
  std::size_t at_ = 0;
  std::int64_t line_ = 1;
  std::size_t indent_ = 0;
  std::size_t column_ = 0;
  Lead lead_ = Lead::nothing;
  Phase phase_ = Phase::between;
  After after_ = After::opening;
  bool in_array_ = false;
  std::int64_t comma_line_ = 0;
  std::optional<std::size_t> margin_;
  std::size_t rescanned_until_ = 0;

  // The record in hand.
  std::size_t start_ = 0;
  std::int64_t start_line_ = 0;
  Lead start_lead_ = Lead::nothing;
  bool lacks_comma_ = false;
  char first_byte_ = '\0';
  std::uint64_t skipped_ = 0;
  ValueScanner scanner_;
};

}  // namespace

std::unique_ptr<Splitter> make_json_splitter(Layout layout, std::size_t max_row_bytes, std::string name) {
  return std::make_unique<JsonSplitter>(layout, max_row_bytes, std::move(name));
}

}  // namespace weir::files
