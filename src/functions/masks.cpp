#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "functions/families.hpp"
#include "functions/letter_case.hpp"
#include "functions/text_tools.hpp"

namespace weir::functions {
namespace {

/// Masks the bytes from `begin` to `end`. `given` is empty, or has a mask for each CharacterKind.
Value mask_range(std::string_view text, std::size_t begin, std::size_t end, Arguments given, Frame& frame) {
  std::array<std::string_view, 4> masks = {"X", "x", "n", "-"};
  for (std::size_t kind = 0; kind < given.size(); ++kind) {
    masks[kind] = given[kind].is_null() ? "" : given[kind].as_text();
    if (!given[kind].is_null() && utf8::length(masks[kind]) != 1) {
      return frame.fail("a mask must be one character, found " + quote(masks[kind]));
    }
  }
  std::string& out = scratch_text();
  out += text.substr(0, begin);
  while (begin < end) {
    const utf8::Decoded next = utf8::decode(text.substr(begin));
    const std::string_view mask = masks[static_cast<std::size_t>(kind_of_character(next.code_point))];
    out += mask.empty() ? text.substr(begin, next.size) : mask;
    begin += next.size;
  }
  return keep_text(out.append(text.substr(end)), frame);
}

Value mask_all(Arguments arguments, Frame& frame) {
  if (arguments[0].is_null()) return {};
  const std::string_view text = arguments[0].as_text();
  return mask_range(text, 0, text.size(), arguments.subspan(1), frame);
}

enum class Part : std::uint8_t { left, right, all_but_left, all_but_right };

template <Part Masked>
Value mask_part(Arguments arguments, Frame& frame) {
  if (arguments[0].is_null() || arguments[1].is_null()) return {};
  if (arguments[1].as_integer() < 0) {
    return frame.fail("the number of characters to mask or keep is negative: " +
                      std::to_string(arguments[1].as_integer()));
  }
  const std::string_view text = arguments[0].as_text();
  const std::size_t length = utf8::length(text);
  const std::size_t count = std::min(static_cast<std::size_t>(arguments[1].as_integer()), length);
  constexpr bool counts_from_left = Masked == Part::left || Masked == Part::all_but_left;
  constexpr bool masks_left = Masked == Part::left || Masked == Part::all_but_right;
  const std::size_t edge = offset_after(text, counts_from_left ? count : length - count);
  return mask_range(text, masks_left ? 0 : edge, masks_left ? edge : text.size(), arguments.subspan(2),
                    frame);
}

std::vector<Overload> counted(Kernel kernel) {
  return {{"(text STRING, count INT) -> STRING", kernel},
          {"(text STRING, count INT, upper STRING, lower STRING, digit STRING, other STRING) -> STRING",
           kernel, Nulls::passed}};
}

}  // namespace

Family mask_functions() {
  return {
      "Masks",
      "These replace upper-case letters with `X`, lower-case letters with `x`, digits with `n` and all else "
      "with "
      "`-`. Four more arguments choose other characters; NULL leaves that kind as it is.",
      {
          {"MASK",
           "Masks all of the text.",
           {{"(text STRING) -> STRING", mask_all},
            {"(text STRING, upper STRING, lower STRING, digit STRING, other STRING) -> STRING", mask_all,
             Nulls::passed}},
           {{"MASK('Gate 12')", "'Xxxx-nn'"}, {"MASK('Gate 12', NULL, NULL, '#', NULL)", "'Gate ##'"}}},
          {"MASK_KEEP_LEFT",
           "Masks all but the first `count` characters.",
           counted(mask_part<Part::all_but_left>),
           {{"MASK_KEEP_LEFT('Gate 12', 2)", "'Gaxx-nn'"}}},
          {"MASK_KEEP_RIGHT",
           "Masks all but the last `count` characters.",
           counted(mask_part<Part::all_but_right>),
           {{"MASK_KEEP_RIGHT('Gate 12', 2)", "'Xxxx-12'"}}},
          {"MASK_LEFT",
           "Masks the first `count` characters.",
           counted(mask_part<Part::left>),
           {{"MASK_LEFT('Gate 12', 2)", "'Xxte 12'"}}},
          {"MASK_RIGHT",
           "Masks the last `count` characters.",
           counted(mask_part<Part::right>),
           {{"MASK_RIGHT('Gate 12', 2)", "'Gate nn'"}}},
      },
  };
}

}  // namespace weir::functions
