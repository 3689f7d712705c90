# For programs, never for the library: a process has one allocator, which is its owner's choice. librdkafka
# frees in one thread what it has allocated in another, twice a record, and glibc's takes a lock for that.
add_library(weir_jemalloc OBJECT jemalloc.cpp)
add_library(weir_allocator INTERFACE)
if(NOT WEIR_SANITIZE)
  target_link_libraries(weir_allocator INTERFACE $<TARGET_OBJECTS:weir_jemalloc> ${JEMALLOC_LIBRARY})
  add_dependencies(weir_allocator weir_jemalloc)
endif()
