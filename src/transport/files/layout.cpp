#include "transport/files/layout.hpp"

#include <optional>
#include <string>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "transport/files/value_scanner.hpp"

namespace weir::files {
namespace {

/// Fewer lines decide when they are long.
constexpr std::size_t sample_bytes = 256 * limits::kib;
constexpr int fewest_sample_lines = 3;

/// The outline of one line, gathered in constant memory.
struct LineShape {
  std::size_t indent = 0;
  std::string head;  // its first bytes that are not white space
  char last = '\0';
  std::int64_t depth = 0;
  bool closes_earlier = false;  // it closes a bracket that it did not open
  bool has_member = false;      // it has a colon outside any bracket
  bool in_string = false;
  bool escaped = false;

  void add(char c) {
    if (in_string) {
      in_string = escaped || c != '"';
      escaped = !escaped && c == '\\';
      return;
    }
    if (is_space(c)) {
      indent += head.empty() ? 1 : 0;
      return;
    }
    if (head.size() <= std::string_view("false").size()) head += c;
    if (head == utf8::byte_order_mark) head.clear();
    last = c;
    in_string = c == '"';
    has_member = has_member || (c == ':' && depth == 0);
    depth += (is_opener(c) ? 1 : 0) - (is_closer(c) ? 1 : 0);
    closes_earlier = closes_earlier || depth < 0;
  }

  [[nodiscard]] bool is_balanced() const { return depth == 0 && !closes_earlier && !in_string; }
  [[nodiscard]] bool is_member() const { return head.front() == '"' && has_member; }

  /// Looks like one whole value.
  [[nodiscard]] bool is_whole() const {
    const char first = head.front();
    const bool starts_value = is_opener(first) || is_digit(first) || first == '-' || first == '"' ||
                              head == "true" || head == "false" || head == "null";
    return starts_value && is_balanced() && !has_member && last != ',';
  }

  /// Opens a value as formatters do: with brackets alone, or with the first elements of an array.
  [[nodiscard]] bool is_opening() const {
    return head == "{" || head == "[" || head == "[{" ||
           (head.front() == '[' && depth == 1 && last == ',' && !in_string);
  }
};

/// Weighs lines that are whole values against lines that make sense only as parts of a longer one.
/// Damaged lines are neither, so they do not sway the result.
class Evidence {
 public:
  explicit Evidence(bool named_json) : named_json_(named_json) {}

  /// Returns whether more would help.
  bool add(std::string_view text) {
    for (const char c : text) {
      ++bytes_;
      if (c != '\n') {
        line_.add(c);
        continue;
      }
      end_line();
      if (is_enough()) return false;
    }
    if (bytes_ <= limits::record_bytes + sample_bytes) return true;
    end_line();
    return false;
  }

  void end_line() {
    LineShape line = std::exchange(line_, {});
    if (line.head.empty()) return;
    if (lines_++ == 0) first_ = line;
    if (!opening_ && is_opener(line.head.front()) && (lines_ == 1 || line.indent == 0)) opening_ = line;
    weigh(line);
  }

  /// Whether a quiet pipe has said enough for its records to be passed on.
  [[nodiscard]] bool can_decide() const {
    return lines_ > 0 && (layout() != Layout::lines || whole_lines_ > 0 || !is_opener(first_.head.front()));
  }

  [[nodiscard]] Layout layout() const {
    if (!opening_ || (!named_json_ && !first_.is_opening())) return Layout::lines;
    const bool outweighs = part_lines_ > whole_lines_ && (named_json_ || part_lines_ > 1);
    const bool spans = outweighs || first_value_closed_ || (saw_object_block_ && saw_closing_);
    if (opening_->head.front() == '[') {
      if (spans && !opening_->is_whole()) return Layout::array;
      const bool is_alone = first_.head.front() == '[' && whole_lines_ == (first_.is_whole() ? 1 : 0);
      if (named_json_ && is_alone && !spans) return Layout::array;
    }
    return spans ? Layout::values : Layout::lines;
  }

 private:
  void weigh(const LineShape& line) {
    const bool closes = line.closes_earlier && depth_ > 0;
    const bool is_element =
        opening_ && opening_->head.front() == '[' && line.is_balanced() && line.last == ',';
    if (line.is_whole()) {
      whole_lines_ += depth_ <= 0 || line.indent <= first_.indent ? 1 : 0;
    } else if (closes || is_element || line.is_opening() || line.is_member() || line.head.front() == ',') {
      part_lines_ += line.head == "," ? 2 : 1;  // a lone comma also speaks for the element before it
    }
    depth_ += line.depth;
    saw_closing_ = saw_closing_ || closes;
    saw_object_block_ = saw_object_block_ || (after_brace_ && line.is_member());
    after_brace_ = line.head == "{";
    if (closes && depth_ == 0 && whole_lines_ <= 1 && !is_opener(line.head.front()))
      first_value_closed_ = true;
  }

  [[nodiscard]] bool is_enough() const {
    if (lines_ > 0 && !named_json_ && !first_.is_opening()) return true;
    return lines_ >= (bytes_ > sample_bytes ? fewest_sample_lines : layout_sample_lines);
  }

  bool named_json_;
  LineShape line_;
  LineShape first_;
  std::optional<LineShape> opening_;  // the first line that opens a value at the top level
  std::size_t bytes_ = 0;
  int lines_ = 0;
  int whole_lines_ = 0;
  int part_lines_ = 0;
  std::int64_t depth_ = 0;
  bool after_brace_ = false;
  bool saw_object_block_ = false;
  bool saw_closing_ = false;
  bool first_value_closed_ = false;
};

}  // namespace

Layout detect_layout(Lookahead& text, bool named_json, Sampling sampling) {
  Evidence evidence(named_json);
  for (std::size_t seen = 0; evidence.add(text.held().substr(seen));) {
    if (sampling == Sampling::consume) text.take(text.held().size());
    seen = text.held().size();
    if (evidence.can_decide() && text.is_quiet()) break;
    if (!text.extend()) {
      evidence.end_line();
      break;
    }
  }
  return evidence.layout();
}

}  // namespace weir::files
