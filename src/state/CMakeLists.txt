weir_module(PUBLIC weir_base PRIVATE absl::btree absl::node_hash_map RocksDB::rocksdb)

# With these checks GCC cannot compare a function's address with null at compile time, as Abseil's hash tables do.
# The precompiled header would bring its own setting with it.
if(WEIR_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(
    cache.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute
                         SKIP_PRECOMPILE_HEADERS ON)
endif()
