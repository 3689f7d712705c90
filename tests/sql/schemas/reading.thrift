struct Reading {
  4: required string sensorId
  9: optional i64 level
}
