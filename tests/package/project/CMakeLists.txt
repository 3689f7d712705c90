# A user's project. The tests copy it away, and build it against an installed weir.
cmake_minimum_required(VERSION 3.16)
project(totals CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(weir 0.1 REQUIRED)

add_executable(totals main.cpp)
target_link_libraries(totals PRIVATE weir::weir)
install(TARGETS totals)
