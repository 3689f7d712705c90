#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "table.hpp"

namespace weir::functions {
namespace {

TEST(Strings, CountCodePoints) {
  expect_results({
      {"LEN('a😀é')", "INT 3"},
      {"LEN(TO_BYTES('a😀é', 'utf8'))", "INT 7"},
      {"SUBSTRING('a😀éz', 2, 2)", "STRING 😀é"},
      {"SUBSTRING('a😀éz', -2)", "STRING éz"},
      {"LPAD('é', 4, '😀ø')", "STRING 😀ø😀é"},
      {"RPAD('é😀z', 2, '.')", "STRING é😀"},
      {"INSTR('é😀é😀', '😀', -1)", "INT 4"},
      {"SPLIT('é😀', '')", "ARRAY<STRING> [é, 😀]"},
      {"REPLACE('é😀', '', '-')", "STRING -é-😀-"},
      {"MASK('Éé٣😀')", "STRING Xxn-"},
      {"CHR(128512)", "STRING 😀"},
      {R"(CHR('\ud83d\ude00'))", "STRING 😀"},
  });
}

TEST(Strings, MapCaseAsJavaDoes) {
  expect_results({
      {"UCASE('ßﬁŉǆᾳ')", "STRING SSFIʼNǄΑΙ"},
      {"UCASE('İẞ')", "STRING İẞ"},
      {"LCASE('ΟΔΟΣ Σ ΑΣΑ')", "STRING οδος σ ασα"},
      {"LEN(LCASE('İ'))", "INT 2"},
      {"INITCAP('  éCOLE  d''été-x ')", "STRING École  D'été-x "},
      {"UCASE('')", "STRING "},
  });
}

TEST(Strings, TakeOddArguments) {
  expect_results({
      {"SUBSTRING('abc', 0, 2)", "STRING ab"},
      {"SUBSTRING('abc', -9, 2)", "STRING ab"},
      {"SUBSTRING('abc', 9)", "STRING "},
      {"SUBSTRING('abc', 2, -1)", "STRING "},
      {"SUBSTRING('abc', 2, 2147483647)", "STRING bc"},
      {"SUBSTRING('abc', NULL)", "STRING null"},
      {"INSTR('aaaa', 'aa', 1, 3)", "INT 3"},
      {"INSTR('xabxabxab', 'ab', -2)", "INT 5"},
      {"INSTR('xabxabxab', 'ab', -1, 3)", "INT 2"},
      {"INSTR('abc', 'c', 0)", "INT 0"},
      {"INSTR('abc', 'a', -4)", "INT 0"},
      {"INSTR('abc', '', 2)", "INT 2"},
      {"INSTR(NULL, 'a')", "INT 0"},
      {"INSTR('a', 'a', NULL)", "INT null"},
      {"LPAD('a', -1, 'x')", "STRING null"},
      {"RPAD('a', 3, '')", "STRING null"},
      {"CHR(55296)", "STRING null"},
      {R"(CHR('\ud83d'))", "STRING null"},
      {R"(CHR('\u00'))", "STRING null"},
      {"CHR('65')", "STRING null"},
      {"CONCAT(CAST(NULL AS STRING), NULL)", "STRING "},
      {"CONCAT_WS(NULL, 'a')", "STRING null"},
      {"CONCAT_WS('-', '', NULL, '')", "STRING -"},
      {"CONCAT('a', 1)", "refused: "},
      {"REPLACE('aaa', 'aa', 'b')", "STRING ba"},
      {"REPLACE('', '', 'b')", "STRING b"},
      {"SPLIT('--a--', '--')", "ARRAY<STRING> [, a, ]"},
      {"SPLIT_TO_MAP('b=1;;x;a=2=3;b=4;=', ';', '=')", "MAP<STRING, STRING> {b=4, a=2, =}"},
      {"SPLIT_TO_MAP('a=1', '=', '=')", "MAP<STRING, STRING> null"},
      {"TRIM(CONCAT(CHR(9), 'a', CHR(10)))", "STRING a"},
      {"MASK_LEFT('Ab', 9)", "STRING Xx"},
      {"MASK_KEEP_RIGHT('Ab1', 1, NULL, 'é', '*', '*')", "STRING Aé1"},
      {"MASK_RIGHT('Ab', -1)", "fails: the number of characters"},
      {"MASK('Ab', '', 'x', 'n', '-')", "fails: a mask must be one character"},
  });
}

TEST(Strings, RefuseToGrowBeyondARecord) {
  expect_results({
      {"LPAD('', 2147483647, 'x')", "fails: the result is longer than the limit of 16 MiB"},
      {"REPLACE(LPAD('', 100000, 'x'), 'x', LPAD('', 100000, 'y'))", "fails: the result is longer"},
      {"CONCAT_WS(LPAD('', 9000000, LPAD('', 9000, 'x')), 'a', 'b', 'c')", "fails: the result is longer"},
      {"REGEXP_REPLACE(LPAD('', 1000, 'x'), '.+', LPAD('', 40000, '$0'))", "fails: the result is longer"},
  });
}

TEST(Bytes, ConvertOrSayWhyNot) {
  expect_results({
      {"ENCODE('0xA41', 'HEX', 'base64')", "STRING CkE="},
      {"ENCODE('x''C3A9''', 'hex', 'ascii')", "STRING ��"},
      {"ENCODE('né', 'ascii', 'hex')", "STRING 6e3f"},
      {"ENCODE('-_8', 'base64', 'hex')", "STRING fbff"},
      {"ENCODE('41E28241FFF09F98', 'hex', 'utf8')", "STRING A�A��"},
      {"ENCODE('a', 'utf8', 'utf8')", "fails: ENCODE needs two different"},
      {"ENCODE('a', 'utf8', 'latin1')", R"(fails: the encoding "latin1" is not one of)"},
      {"TO_BYTES('abc', 'hex')", R"(fails: "abc" is not pairs)"},
      {"TO_BYTES('a!b=', 'base64')", R"(fails: "a!b=" is not Base64)"},
      {"TO_BYTES('abcde', 'base64')", R"(fails: "abcde" is not Base64)"},
      {"INSTR(FROM_BYTES(TO_BYTES(LPAD('', 58, 'x'), 'utf8'), 'base64'), CHR(13))", "INT 77"},
      {"LEN(TO_BYTES(FROM_BYTES(TO_BYTES(LPAD('', 58, 'x'), 'utf8'), 'base64'), 'base64'))", "INT 58"},
      {"INT_FROM_BYTES(TO_BYTES('FFFFFFFE', 'hex'))", "INT -2"},
      {"INT_FROM_BYTES(TO_BYTES('FF', 'hex'))", "fails: the number needs 4 bytes, found 1"},
      {"INT_FROM_BYTES(TO_BYTES('FFFFFFFE', 'hex'), 'MIDDLE')", "fails: the byte order"},
      {"UUID(TO_BYTES('FF', 'hex'))", "STRING null"},
      {"REGEXP_REPLACE(UUID(), '[0-9a-f]{8}-.{4}-4.{3}-[89ab].{3}-.{12}', 'v4')", "STRING v4"},
      {"UUID() = UUID()", "BOOLEAN false"},
  });
}

TEST(Json, ReadsAndWrites) {
  expect_results({
      {R"(EXTRACTJSONFIELD('{"a": {"b": [1.50, 12345678901234567890]}}', '$.a'))",
       R"(STRING {"b":[1.50,12345678901234567890]})"},
      {R"(EXTRACTJSONFIELD('{"a.\"b": [0, "\u00e9"]}', '$["a.\"b"].1'))", "STRING é"},
      {R"(EXTRACTJSONFIELD('{"0": 1}', '$[0]'))", "STRING 1"},
      {R"(EXTRACTJSONFIELD('{"a": null}', '$.a') = 'null')", "BOOLEAN true"},
      {"EXTRACTJSONFIELD('[1]', '$[1]') IS NULL", "BOOLEAN true"},
      {"EXTRACTJSONFIELD('[1]', '$.a.b') IS NULL", "BOOLEAN true"},
      {"EXTRACTJSONFIELD('[1]', '$[*]')", R"(fails: "$[*]" is not a path)"},
      {R"(EXTRACTJSONFIELD('[1]', '$["a'))", R"(fails: "$[)"},
      {"EXTRACTJSONFIELD('[1]', 'a')", R"(fails: "a" is not a path)"},
      {"EXTRACTJSONFIELD('[1', '$')", R"(fails: "[1" is not JSON)"},
      {R"(CONCAT(EXTRACTJSONFIELD('["\u0061"]', '$[0]'), EXTRACTJSONFIELD('["\u0062"]', '$[0]')))",
       "STRING ab"},
      {"IS_JSON_STRING(NULL)", "BOOLEAN false"},
      {"IS_JSON_STRING(LPAD('', 100000, '['))", "BOOLEAN false"},
      {R"(JSON_ARRAY_CONTAINS('[[1], "1", 1.0]', 1))", "BOOLEAN false"},
      {"JSON_ARRAY_CONTAINS('[1.50]', 1.5)", "BOOLEAN true"},
      {"JSON_ARRAY_CONTAINS('[null]', CAST(NULL AS INT))", "BOOLEAN true"},
      {"JSON_ARRAY_CONTAINS('oops', 'oops')", "BOOLEAN false"},
      {"JSON_ARRAY_LENGTH(' ')", "INT null"},
      {"JSON_ARRAY_LENGTH('{}')", "INT null"},
      {R"(JSON_KEYS('{"b": 1, "a": 2, "b": 3}'))", "ARRAY<STRING> [b, a]"},
      {R"(JSON_RECORDS('{"b": 1, "a": {}, "b": "x"}'))", "MAP<STRING, STRING> {b=x, a={}}"},
      {R"(JSON_CONCAT('[]', '{"a": 1}', '[[2]]', 'null'))", R"(STRING [{"a":1},[2],null])"},
      {"JSON_CONCAT(' {}', '{}')", "STRING {}"},
      {"JSON_CONCAT('{}', '{')", R"(fails: "{" is not JSON)"},
      {"TO_JSON_STRING(NULL)", "STRING null"},
      {"TO_JSON_STRING(ARRAY[1.50, NULL])", "STRING [1.50,null]"},
      {R"(TO_JSON_STRING(MAP('"' := TO_BYTES('a', 'utf8'))))", R"(STRING {"\"":"YQ=="})"},
      {"TO_JSON_STRING(STRUCT(d := FROM_DAYS(1), n := DOUBLE_FROM_BYTES(TO_BYTES('7FF8000000000000', "
       "'hex'))))",
       R"(STRING {"D":"1970-01-02","N":"NaN"})"},
  });
}

TEST(Urls, HaveParameters) {
  expect_results({
      {"URL_EXTRACT_PARAMETER('/?a%20b=c%20d=e+f&a%20b=2', 'a b')", "STRING c d=e+f"},
      {"URL_EXTRACT_PARAMETER('/?flag&b=1', 'flag')", "STRING "},
      {"URL_EXTRACT_PARAMETER('/?b=1', 'B')", "STRING null"},
      {"URL_ENCODE_PARAM('é~*')", "STRING %C3%A9%7E*"},
      {"URL_DECODE_PARAM('100%')", R"(fails: "100%" has a %)"},
      {"URL_EXTRACT_HOST('http://a b')", R"(fails: "http://a b" is not a URL: " " must be escaped)"},
  });
}

// The answers are those of java.net.URI.
TEST(Urls, SplitAsInJava) {
  const std::vector<std::array<std::string, 2>> rows = {
      {"https://u:p@example.com:8443/a%20b+c?q=%C3%A9&r=[1]#f%21",
       "[https, example.com, 8443, /a b+c, q=é&r=[1], f!]"},
      {"example.com/a", "[null, null, null, example.com/a, null, null]"},
      {"//example.com", "[null, example.com, null, , null, null]"},
      {"http://example.com:/", "[http, example.com, null, /, null, null]"},
      {"http://[2001:db8::1]:80/", "[http, [2001:db8::1], 80, /, null, null]"},
      {"http://192.0.2.1", "[http, 192.0.2.1, null, , null, null]"},
      {"http://192.0.2.256/", "[http, null, null, /, null, null]"},
      {"http://a_b.example:80/p", "[http, null, null, /p, null, null]"},
      {"http://example.1a/", "[http, null, null, /, null, null]"},
      {"http://example.com.?#", "[http, example.com., null, , , ]"},
      {"http://bücher.example/é", "[http, null, null, /é, null, null]"},
      {"mailto:a@example.com?s=1#f", "[mailto, null, null, null, null, f]"},
      {"file:///etc/x", "[file, null, null, /etc/x, null, null]"},
      {"", "[null, null, null, , null, null]"},
      {"?a:b", "[null, null, null, , a:b, null]"},
      {"/%FF", "[null, null, null, /�, null, null]"},
      {"http://example.com/a b", "fails"},
      {"http://example.com/%2", "fails"},
      {"http://example.com/a|b", "fails"},
      {"http://example.com/[1]", "fails"},
      {"http://[x]/", "fails"},
      {"http://", "fails"},
      {"http:", "fails"},
      {"1a://b", "fails"},
      {":a", "fails"},
      {"a#b#c", "fails"},
  };
  for (const auto& [url, expected] : rows) {
    std::vector<std::string> parts;
    for (const char* part : {"PROTOCOL", "HOST", "PORT", "PATH", "QUERY", "FRAGMENT"}) {
      parts.push_back(outcome(fmt::format("URL_EXTRACT_{}({})", part, literal(url))));
    }
    EXPECT_EQ(parts[0] == "fails" ? parts[0] : fmt::format("[{}]", fmt::join(parts, ", ")), expected) << url;
  }
}

// The answers are those of Java 17's String.replaceAll.
TEST(Regexps, MatchAsInJava) {
  const std::vector<std::array<std::string, 3>> rows = {
      {"b*", "abc", "<>a<b><>c<>"},
      {"", "éa", "<>é<>a<>"},
      {"a.c", "a\rc a\u2028c a-c", "a\rc a\u2028c <a-c>"},
      {"(?s)a.c", "a\nc", "<a\nc>"},
      {"(?d)a.c", "a\rc", "<a\rc>"},
      {R"(\d+$)", "a12\n", "a<12>\n"},
      {"$", "a\r\n", "a<>\r\n<>"},
      {R"(\d+$)", "1 2", "1 <2>"},
      {R"(\d\Z)", "1\n", "<1>\n"},
      {R"(\d\z)", "1\n", "1\n"},
      {"(?m)^", "a\r\nb\n", "<>a\r\n<>b\n"},
      {"(?m)$", "a\r\nb\n", "a<>\r\nb<>\n<>"},
      {"^a", "aaa", "<a>aa"},
      {R"(\bé\w)", "né éa", "né <éa>"},
      {R"(\Bb)", "ab b", "a<b> b"},
      {R"(\w+)", "café", "<caf>é"},
      {R"((?U)\w+)", "café", "<café>"},
      {R"(\s)", "a\vb\u00A0", "a<\v>b\u00A0"},
      {R"(\h)", "a\u00A0b", "a<\u00A0>b"},
      {R"([^\S\n])", "a b\nc", "a< >b\nc"},
      {R"(\R)", "a\r\nb", "a<\r\n>b"},
      {"(?i)é[a-c]", "éB ÉB", "<éB> ÉB"},
      {"(?iu)é", "É", "<É>"},
      {"(?i)k", "K\u212A", "<K>\u212A"},
      {"(?i)[^a]", "Ab", "A<b>"},
      {"a(?i:b)c", "aBc aBC", "<aBc> aBC"},
      {"(a(?i)b)c", "aBc aBC", "<aBc> aBC"},
      {"(?x) a + # many\n b", "aab", "<aab>"},
      {"[a-z&&[^aeiou]]+", "stream", "<str>ea<m>"},
      {"(?<=[a-c&&[^b]])x$", "bxax", "bxa<x>"},
      {"[^a-c&&[^b]]", "abd", "a<b><d>"},
      {R"((?U)[\W1])", "é1-", "é<1><->"},
      {"[^a[b]]", "abc", "ab<c>"},
      {"[]a-]", "a]-b", "<a><]><->b"},
      {R"([\w-.]+)", "a-b.c d", "<a-b.c> <d>"},
      {"[[:alpha:]]", "lb:", "<l>b<:>"},
      {R"(\Q.*\E+)", ".**a", "<.**>a"},
      {R"([\Q]^\E])", "a]^", "a<]><^>"},
      {R"(\p{Alpha}+)", "café", "<caf>é"},
      {R"(\p{L}+)", "café 1", "<café> 1"},
      {R"(\P{Lu})", "aÉ", "<a>É"},
      {R"(\p{IsGreek})", "aβ", "a<β>"},
      {R"(\p{IsAlphabetic}+)", "café", "<café>"},
      {R"(\p{Punct})", "a$¿", "a<$>¿"},
      {R"(\pN)", "a½", "a<½>"},
      {R"(\x41\u0042\0103\x{44}\cI)", "ABCD\t", "<ABCD\t>"},
      {R"(\ud83d\ude00)", "a😀", "a<😀>"},
      {R"((a)\1)", "aab", "<aa>b"},
      {R"((a)\11)", "aa1", "<aa1>"},
      {R"((?<n>.)\k<n>)", "abbc", "a<bb>c"},
      {"(?<=a{1,3})b(?!c)", "ab abc", "a<b> abc"},
      {"a++a", "aaa", "aaa"},
      {"(?>a|ab)c", "abc ac", "abc <ac>"},
      {R"(\Ga)", "aaba", "<a><a>ba"},
      {"a+?", "aa", "<a><a>"},
      {"a|ab", "ab", "<a>b"},
      {"(|a)*", "aa", "<>a<>a<>"},
      {"a{02}", "aaa", "<aa>a"},
      {"a{1001}|b", "ab", "a<b>"},
      {"}]", "}]", "<}]>"},
      {"(a", "a", "fails"},
      {"a)", "a", "fails"},
      {"[a", "a", "fails"},
      {"*a", "a", "fails"},
      {"a{", "a", "fails"},
      {"a{,2}", "a", "fails"},
      {"a{2,1}", "a", "fails"},
      {R"(\y)", "y", "fails"},
      {"[b-a]", "a", "fails"},
      {R"(a\)", "a", "fails"},
      {R"(\p{Nope})", "a", "fails"},
      {"(?P<n>a)", "a", "fails"},
      {"(?<n>a)(?<n>b)", "ab", "fails"},
  };
  for (const auto& [pattern, text, expected] : rows) {
    EXPECT_EQ(outcome(fmt::format("REGEXP_REPLACE({}, {}, '<$0>')", literal(text), literal(pattern))),
              expected)
        << pattern;
  }
}

TEST(Regexps, ReplaceAsInJava) {
  const std::vector<std::array<std::string, 4>> rows = {
      {"(a)(b)?", "ab a", "$2$1", "ba a"},
      {"(a)", "a", "$10", "a0"},
      {"(?<n>a)", "a", R"(${n}\$\\)", R"(a$\)"},
      {"(?=(a))(b)?", "a", "[$2$1]", "[a]a"},
      {"(a*)*", "aab", "[$1]", "[][]b[]"},
      {"x", "a", "$", "a"},
      {"a", "a", "$", "fails"},
      {"a", "a", "$1", "fails"},
      {"a", "a", "${n}", "fails"},
      {"a", "a", R"(\)", "fails"},
  };
  for (const auto& [pattern, text, replacement, expected] : rows) {
    EXPECT_EQ(outcome(fmt::format("REGEXP_REPLACE('{}', '{}', '{}')", text, pattern, replacement)), expected)
        << replacement;
  }
}

TEST(Regexps, ExtractAndSplit) {
  expect_results({
      {"REGEXP_EXTRACT('(a)|(b)', 'b', 1)", "STRING null"},
      {"REGEXP_EXTRACT('(a)', 'a', 2)", "STRING null"},
      {"REGEXP_EXTRACT('(a)', 'a', -1)", "fails: the number of a group is negative"},
      {"REGEXP_REPLACE('é😀', '', '-')", "STRING -é-😀-"},  // Java would cut the emoji in two
      {"REGEXP_EXTRACT('a*', '')", "STRING "},
      {"REGEXP_EXTRACT_ALL('(a)|b', 'ab', 1)", "ARRAY<STRING> [a, null]"},
      {"REGEXP_SPLIT_TO_ARRAY(',a,,', ',')", "ARRAY<STRING> [, a, , ]"},
      {"REGEXP_SPLIT_TO_ARRAY(',a,,b,,', ',*')", "ARRAY<STRING> [, , a, , b]"},
      {"REGEXP_SPLIT_TO_ARRAY('abc', '')", "ARRAY<STRING> [a, b, c]"},
      {"REGEXP_SPLIT_TO_ARRAY('OneTwo', '(?=[A-Z])')", "ARRAY<STRING> [One, Two]"},
      {"REGEXP_SPLIT_TO_ARRAY('a;b;', '(?<=;)')", "ARRAY<STRING> [a;, b;]"},
  });
}

TEST(Regexps, AreBounded) {
  expect_results({
      {"REGEXP_EXTRACT('(a+)+b', LPAD('', 5000, 'a'))", "STRING null"},
      {R"(REGEXP_EXTRACT('(a+)+\1(?=b)', LPAD('', 60, 'a')))", R"(fails: matching "aaa)"},
      {"REGEXP_EXTRACT(LPAD('', 60000, '('), 'a')", R"(fails: "((()"},
      {"REGEXP_EXTRACT(LPAD('', 60000, '['), 'a')", R"(fails: "[[[)"},
      {"REGEXP_EXTRACT(LPAD('', 70000, 'a'), 'a')", R"(fails: "aaa)"},
  });
}

TEST(Regexps, MayDifferFromRowToRow) {
  std::vector<std::string> patterns;
  std::vector<std::string> expected;
  for (int i = 0; i < 300; ++i) {  // more than the cache holds
    const int number = i % 100;
    patterns.push_back(number == 7 ? "(" : fmt::format("[0-9]{{{}}}", number));
    expected.push_back(number == 7 ? "fails" : std::string(number, '1'));
  }
  EXPECT_EQ(for_each_row("REGEXP_EXTRACT(p, LPAD('', 100, '1'))", patterns), expected);
}

}  // namespace
}  // namespace weir::functions
