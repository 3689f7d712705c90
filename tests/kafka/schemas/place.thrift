namespace * places

struct Place {
  1: optional string city
  2: optional i32 level
}
