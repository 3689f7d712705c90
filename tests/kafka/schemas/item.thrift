include "place.thrift"
namespace * depot

typedef i64 Millis

struct Shelf {
  1: required string aisle
  2: required i64 slot
}

struct Item {
  1: optional bool fragile
  2: optional i32 units
  3: optional i64 serial
  4: optional double weight
  5: optional string price
  6: optional string note
  7: optional binary label
  8: optional i32 due
  9: optional i32 opens
  10: optional Millis seen
  // The compact protocol writes a step of over 15 between ids in another way.
  40: optional list<string> tags
  41: optional map<string, i32> counts
  32767: optional place.Place place
}

enum Grade { LOW = -1, HIGH = 70000 }

union Choice {
  1: i32 number
  2: string word
}

struct Extras {
  1: byte tiny
  2: i16 small
  3: Grade grade
  4: set<i64> ids
  5: list<bool> flags
  6: map<i32, list<double>> series
  7: Choice choice
}
