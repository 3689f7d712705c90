namespace java depot
enum Mode { IDLE, BUSY = 5 }
typedef map<string, i64> Counts
struct Point { 1: required i32 x, 2: i32 y }
union Action { 1: string say, 2: Point move }
struct Rich {
  1: optional bool flag
  2: optional i8 tiny
  3: optional i16 small
  4: optional i32 medium
  5: optional i64 large
  6: optional double real
  7: optional string text
  8: optional binary raw
  9: optional uuid id
  10: optional Mode mode
  11: optional list<bool> flags
  12: optional set<string> words
  13: optional Counts counts
  14: optional map<i32, list<Point>> routes
  15: optional Action action
  300: optional Rich next
}
