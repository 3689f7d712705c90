#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "table.hpp"

namespace weir::functions {
namespace {

// The answers are those of Java 17's DateTimeFormatter.
TEST(TimePatterns, WriteAsInJava) {
  const std::vector<std::array<std::string, 4>> rows = {
      {"1783083909045", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "UTC", "2026-07-03T13:05:09.045Z"},
      {"1783083909045", "y yy yyy yyyyy u G GGGG GGGGG", "UTC", "2026 26 2026 02026 2026 AD Anno Domini A"},
      {"1783083909045", "M MM MMM MMMM MMMMM LLL", "UTC", "7 07 Jul July J Jul"},
      {"1783083909045", "d D DDD E EEEE EEEEE e ee eee c", "UTC", "3 184 184 Fri Friday F 6 06 Fri 6"},
      {"1783083909045", "Q QQ QQQ QQQQ", "UTC", "3 03 Q3 3rd quarter"},
      {"1783083909045", "YYYY w W", "UTC", "2026 27 1"},
      {"1783083909045", "h hh K k a", "UTC", "1 01 1 13 PM"},
      {"1783083909045", "S SS SSSSSS n A N", "UTC", "0 04 045000 45000000 47109045 47109045000000"},
      {"1783083909045", "X x xx xxx Z ZZZZ ZZZZZ O", "UTC", "Z +00 +0000 +00:00 +0000 GMT Z GMT"},
      {"1783083909045", "VV z zzzz", "UTC", "UTC UTC Coordinated Universal Time"},
      {"1783083909045", "'o''clock' '' é", "UTC", "o'clock ' é"},
      {"1783083909045", "ppd|pppH", "UTC", " 3| 13"},
      {"1783083909045", "HH[:mm[:ss]]", "UTC", "13:05:09"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "Asia/Kolkata",
       "+0530 +0530 +05:30 +05:30 +0530 GMT+5:30 GMT+05:30 Asia/Kolkata IST India Standard Time"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "America/St_Johns",
       "-0230 -0230 -02:30 -02:30 -0230 GMT-2:30 GMT-02:30 America/St_Johns NDT Newfoundland Daylight Time"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "America/Los_Angeles",
       "-07 -0700 -07:00 -07:00 -0700 GMT-7 GMT-07:00 America/Los_Angeles PDT Pacific Daylight Time"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "Europe/London",
       "+01 +0100 +01:00 +01:00 +0100 GMT+1 GMT+01:00 Europe/London BST British Summer Time"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "Australia/Sydney",
       "+10 +1000 +10:00 +10:00 +1000 GMT+10 GMT+10:00 Australia/Sydney AEST Australian Eastern Standard "
       "Time"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "Z", "Z Z Z +00:00 +0000 GMT GMT Z Z Z"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "-03",
       "-03 -0300 -03:00 -03:00 -0300 GMT-3 GMT-03:00 -03:00 -03:00 -03:00"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "+01:02:03",
       "+0102 +0102 +01:02 +01:02:03 +0102 GMT+1:02:03 GMT+01:02:03 +01:02:03 +01:02:03 +01:02:03"},
      {"1783083909045", "X XX XXX xxxxx Z O OOOO VV z zzzz", "GMT+2",
       "+02 +0200 +02:00 +02:00 +0200 GMT+2 GMT+02:00 GMT+02:00 GMT+02:00 GMT+02:00"},
      {"1798675200000", "yyyy YYYY-ww W z zzzz", "Europe/Paris",
       "2026 2027-01 5 CET Central European Standard Time"},
      {"0", "h k K a", "UTC", "12 24 0 AM"},
      {"-1", "yyyy-MM-dd HH:mm:ss.SSS", "UTC", "1969-12-31 23:59:59.999"},
      {"-70000000000000", "yyyy G uuuu yy", "UTC", "0250 BC -0249 50"},
      {"300000000000000", "yyyy y", "UTC", "+11476 11476"},
      {"9223372036854775807", "uuuu-MM-dd HH:mm", "+18:00", "+292278994-08-18 01:12"},
      {"-9223372036854775807", "uuuu-MM-dd HH:mm", "-18:00", "-292275055-05-15 22:47"},
      {"4118000000000", "yyyy-MM-dd HH:mm z", "America/New_York", "2100-06-29 20:53 EDT"},
      {"0", "ddd", "UTC", "fails"},
      {"0", "yyyy-MM-ddTHH", "UTC", "fails"},
      {"0", "'open", "UTC", "fails"},
      {"0", "#", "UTC", "fails"},
      {"0", "]", "UTC", "fails"},
      {"0", "V", "UTC", "fails"},
      {"0", "OO", "UTC", "fails"},
      {"0", "p", "UTC", "fails"},
      {"0", "pyyyy", "UTC", "fails"},
      {"0", "HH", "PDT", "fails"},
      {"0", "HH", "+19", "fails"},
      {"0", "HH", "+1:00", "fails"},
      {"0", "HH", "europe/oslo", "fails"},
      {"0", "HH", "", "fails"},
  };
  for (const auto& [millis, pattern, zone, expected] : rows) {
    EXPECT_EQ(outcome(fmt::format("TIMESTAMPTOSTRING({}, {}, '{}')", millis, literal(pattern), zone)),
              expected)
        << pattern << " in " << zone;
  }
}

// As above, with what the text lacks taken from 1970-01-01T00:00.
TEST(TimePatterns, ReadAsInJava) {
  const std::vector<std::array<std::string, 4>> rows = {
      {"2026-07-03t13:05:09.045z", "yyyy-MM-dd'T'HH:mm:ss.SSSX", "UTC", "1783083909045"},
      {"20260703130509045", "yyyyMMddHHmmssSSS", "UTC", "1783083909045"},
      {"990703", "yyMMdd", "UTC", "4086720000000"},
      {"3072026", "dMMyyyy", "UTC", "fails"},
      {"7/3/2026 1:05 pm", "M/d/y h:mm a", "UTC", "1783083900000"},
      {"12:30 AM", "hh:mm a", "UTC", "1800000"},
      {"12:30", "hh:mm", "UTC", "1800000"},
      {"24:00", "kk:mm", "UTC", "0"},
      {"FRI, 03 jul 2026", "EEE, dd MMM yyyy", "UTC", "1783036800000"},
      {"Sat, 03 Jul 2026", "EEE, dd MMM yyyy", "UTC", "fails"},
      {"July 2026", "MMMM yyyy", "UTC", "1782864000000"},
      {"July 2026", "MMM yyyy", "UTC", "fails"},
      {"2026", "yyyy", "UTC", "1767225600000"},
      {"07-03", "MM-dd", "UTC", "15811200000"},
      {"2024-366", "yyyy-DDD", "UTC", "1735603200000"},
      {"2026-366", "yyyy-DDD", "UTC", "fails"},
      {"2026-27-6", "YYYY-ww-e", "UTC", "1783036800000"},
      {"2026-06-31", "yyyy-MM-dd", "UTC", "1782777600000"},
      {"2024-02-30", "yyyy-MM-dd", "UTC", "1709164800000"},
      {"2026-06-32", "yyyy-MM-dd", "UTC", "fails"},
      {"2026-13-01", "yyyy-MM-dd", "UTC", "fails"},
      {"2026-7-3", "yyyy-MM-dd", "UTC", "fails"},
      {"2026-07-03 ", "yyyy-MM-dd", "UTC", "fails"},
      {"", "yyyy", "UTC", "fails"},
      {"0000", "yyyy", "UTC", "fails"},
      {"12026-01-01", "yyyy-MM-dd", "UTC", "fails"},
      {"+12026-01-01", "yyyy-MM-dd", "UTC", "317336745600000"},
      {"-0044-03-15", "uuuu-MM-dd", "UTC", "-63549360000000"},
      {"45-03-15 BC", "y-MM-dd G", "UTC", "-63549360000000"},
      {"99999999999999999999", "y", "UTC", "fails"},
      {"2026-07-03 24:00", "yyyy-MM-dd HH:mm", "UTC", "1783123200000"},
      {"2026-07-03 24:01", "yyyy-MM-dd HH:mm", "UTC", "fails"},
      {"23:59:60", "HH:mm:ss", "UTC", "fails"},
      {"13 AM", "HH a", "UTC", "fails"},
      {"01.5", "ss.S", "UTC", "1500"},
      {"01.5", "ss.SSS", "UTC", "fails"},
      {"01.123456789", "ss.SSSSSSSSS", "UTC", "1123"},
      {"47109045", "A", "UTC", "47109045"},
      {"2026 2027", "yyyy yyyy", "UTC", "fails"},
      {"Jul  3", "MMM ppd", "UTC", "15811200000"},
      {"2026-07-03", "yyyy-MM-dd[ HH:mm[:ss]]", "UTC", "1783036800000"},
      {"2026-07-03 13:05", "yyyy-MM-dd[ HH:mm[:ss]]", "UTC", "1783083900000"},
      {"03/07/2026", "[yyyy-MM-dd][dd/MM/yyyy]", "UTC", "1783036800000"},
      {"2026-07-03 13 +02", "yyyy-MM-dd HH X", "UTC", "1783076400000"},
      {"2026-07-03 13 -0230", "yyyy-MM-dd HH X", "UTC", "1783092600000"},
      {"2026-07-03 13 +02:30", "yyyy-MM-dd HH X", "UTC", "fails"},
      {"2026-07-03 13 +02:30", "yyyy-MM-dd HH XXX", "UTC", "1783074600000"},
      {"2026-07-03 13 +02", "yyyy-MM-dd HH XX", "UTC", "fails"},
      {"2026-07-03 13 +0000", "yyyy-MM-dd HH Z", "UTC", "1783083600000"},
      {"2026-07-03 13 Z", "yyyy-MM-dd HH Z", "UTC", "fails"},
      {"2026-07-03 13 +01:02:03", "yyyy-MM-dd HH XXXXX", "UTC", "1783079877000"},
      {"2026-07-03 13 +19", "yyyy-MM-dd HH X", "UTC", "fails"},
      {"2026-07-03 13 GMT+2", "yyyy-MM-dd HH O", "UTC", "1783076400000"},
      {"2026-07-03 13 GMT-02:30", "yyyy-MM-dd HH OOOO", "UTC", "1783092600000"},
      {"2026-07-03 13 Europe/Oslo", "yyyy-MM-dd HH VV", "UTC", "1783076400000"},
      {"2026-07-03 13 +02:00", "yyyy-MM-dd HH VV", "UTC", "1783076400000"},
      {"2026-07-03 13 PDT", "yyyy-MM-dd HH z", "UTC", "1783108800000"},
      {"2026-07-03 13 PST", "yyyy-MM-dd HH z", "UTC", "1783108800000"},
      {"2026-07-03 13 UTC", "yyyy-MM-dd HH z", "UTC", "1783083600000"},
      {"2026-07-03 13 GMT+02:00", "yyyy-MM-dd HH z", "UTC", "1783076400000"},
      {"2026-07-03 13 Central European Summer Time", "yyyy-MM-dd HH zzzz", "UTC", "1783076400000"},
      {"2026-07-03 13 Asia/Tokyo", "yyyy-MM-dd HH z", "UTC", "1783051200000"},
      {"2026-07-03 13 Nowhere", "yyyy-MM-dd HH z", "UTC", "fails"},
      {"2026-07-03 13 +02:00[Europe/Oslo]", "yyyy-MM-dd HH XXX'['VV']'", "UTC", "1783076400000"},
      {"2026-03-29 02:30", "yyyy-MM-dd HH:mm", "Europe/Oslo", "1774747800000"},
      {"2026-10-25 02:30", "yyyy-MM-dd HH:mm", "Europe/Oslo", "1792888200000"},
      {"2026-07-03 13Z", "yyyy-MM-dd HHX", "Asia/Tokyo", "1783083600000"},
  };
  for (const auto& [text, pattern, zone, expected] : rows) {
    EXPECT_EQ(outcome(fmt::format("STRINGTOTIMESTAMP('{}', {}, '{}')", text, literal(pattern), zone)),
              expected)
        << text << " as " << pattern;
  }
}

TEST(TimePatterns, SayWhatIsWrong) {
  expect_results({
      {"PARSE_TIMESTAMP('2026/01', 'yyyy-MM')",
       R"(fails: "2026/01" does not fit the pattern "yyyy-MM": expected "-", found "/01")"},
      {"PARSE_TIMESTAMP('13', 'MM')",
       R"(fails: "13" does not fit the pattern "MM": the month is 13, not from 1 to 12)"},
      {"PARSE_TIMESTAMP('2026-01', 'YYYY-MM')",
       R"(fails: "2026-01" does not fit the pattern "YYYY-MM": Y is the year of a week)"},
      {"FORMAT_DATE(FROM_DAYS(0), 'ddTHH')",
       R"(fails: "ddTHH" is not a pattern of a date or time: "T" is not a field)"},
      {"FORMAT_DATE(FROM_DAYS(0), 'dd HH')", "fails: a DATE cannot be written as HH"},
      {"FORMAT_DATE(FROM_DAYS(0), 'dd[ HH]')", "STRING 01"},
      {"FORMAT_TIME(CAST('10:00' AS TIME), 'HHX')", "fails: a TIME cannot be written as X"},
      {"FORMAT_DATE(FROM_DAYS(0), LPAD('', 60000, '['))", R"(fails: "[[[)"},
  });
}

TEST(Times, ReadDatesAndTimesOfDay) {
  expect_results({
      {"PARSE_DATE('2026-3-4T10:00', 'yyyy-MM-dd')", "DATE 2026-03-04"},
      {"PARSE_DATE('20260304', 'yyyyMMdd')", "DATE 2026-03-04"},
      {"PARSE_DATE('4 march 99', 'dd MMM yy')", "DATE 1999-03-04"},
      {"PARSE_DATE('2026-01-32', 'yyyy-MM-dd')", "DATE 2026-02-01"},
      {"PARSE_DATE('1969-07', 'yyyy-MM')", "DATE 1969-07-01"},
      {"PARSE_DATE('2026', 'yyyy-MM-dd')", "fails: "},
      {"PARSE_DATE('2026 05', 'yyyy HH')",
       R"(fails: "2026 05" does not fit the pattern "yyyy HH": a DATE has no time)"},
      {"PARSE_DATE('292000000-292000000-292000000', 'y-M-d')", "fails: "},
      {"STRINGTODATE('2026-03', 'yyyy-MM')", "fails: "},
      {"STRINGTODATE('1970-01-03 10', 'yyyy-MM-dd HH')", "INT 2"},
      {"PARSE_TIME('07', 'HH')", "TIME 07:00"},
      {"PARSE_TIME('24:00', 'HH:mm')", "TIME 00:00"},
      {"PARSE_TIME('07:00', 'hh:mm')", "fails: "},
      {"PARSE_TIME('2026 07', 'yyyy HH')", "fails: "},
  });
}

TEST(Times, AddAndSubtract) {
  expect_results({
      {"DATEADD(HOURS, 23, FROM_DAYS(5))", "DATE 1970-01-06"},
      {"DATESUB(HOURS, 1, FROM_DAYS(5))", "DATE 1970-01-05"},
      {"DATESUB(HOURS, 1, FROM_DAYS(-5))", "DATE 1969-12-27"},
      {"DATEADD(DAYS, 2147483647, FROM_DAYS(1))", "fails: the result is out of range for a DATE"},
      {"TIMESUB(DAYS, 2147483647, CAST('10:00' AS TIME))", "TIME 10:00"},
      {"UNIX_TIMESTAMP(TIMESTAMPSUB(MICROSECONDS, 1999, FROM_UNIXTIME(0)))", "BIGINT -1"},
      {"TIMESTAMPADD(SECONDS, 1, FROM_UNIXTIME(9223372036854775807))", "fails: the result is out of range"},
      {"TIMESTAMPADD(SECONDS, NULL, FROM_UNIXTIME(0))", "TIMESTAMP null"},
      {"UNIX_TIMESTAMP(CONVERT_TZ(FROM_UNIXTIME(0), '-0130', 'Asia/Tokyo'))", "BIGINT 37800000"},
      {"UNIX_TIMESTAMP() > 1767225600000 AND UNIX_DATE() > 20453", "BOOLEAN true"},
  });
}

TEST(Zones, TellStandardFromDaylightTime) {
  expect_results({
      {"PARSE_TIMESTAMP('2026-10-25 02:30 CEST', 'yyyy-MM-dd HH:mm z')", "TIMESTAMP 2026-10-25T00:30:00.000"},
      {"PARSE_TIMESTAMP('2026-10-25 02:30 CET', 'yyyy-MM-dd HH:mm z')", "TIMESTAMP 2026-10-25T01:30:00.000"},
      {"TIMESTAMPTOSTRING(1767225600000, 'z', 'America/Sao_Paulo')", "STRING GMT-03:00"},
  });
}

TEST(Zones, AreNeverPathsOrTheHostsOwn) {
  for (const char* name :
       {"/usr/share/zoneinfo/Asia/Tokyo", "Europe/../Asia/Tokyo", "../zoneinfo/Asia/Tokyo", "file:Asia/Tokyo",
        "Asia//Tokyo", "Asia", "localtime", "posixrules", "libc:localtime"}) {
    const std::string result = evaluate(fmt::format("TIMESTAMPTOSTRING(0, 'HH', '{}')", name));
    EXPECT_TRUE(result.contains("is not a time zone")) << name << ": " << result;
  }
}

TEST(Zones, MayDifferFromRowToRow) {
  using Texts = std::vector<std::string>;
  EXPECT_EQ(for_each_row("TIMESTAMPTOSTRING(0, 'HH:mm', z)", {"Asia/Tokyo", "Mars", "-01:30", "Asia/Tokyo"}),
            (Texts{"09:00", "fails", "22:30", "09:00"}));
  EXPECT_EQ(for_each_row("CONVERT_TZ(FROM_UNIXTIME(0), z, CONCAT(z, ':01'))", {"+02", "UTC"}),
            (Texts{"1970-01-01T00:01:00.000", "fails"}));
}

}  // namespace
}  // namespace weir::functions
