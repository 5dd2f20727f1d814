# A folder of lib/ is one static library, made of all its sources.
function(hiveless_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/${folder}/*.[ch]pp)
  add_library(hiveless_${folder} STATIC ${sources})
  set_target_properties(hiveless_${folder} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(hiveless_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(hiveless_${folder} PUBLIC ${ARGN})
endfunction()

# Each folder uses only those above it.
hiveless_library(base fmt::fmt Threads::Threads hiveless_utf8proc)
hiveless_library(io hiveless_base hiveless_boost_iostreams PkgConfig::isal hiveless_bz2 hiveless_lzma
                 PkgConfig::zstd)
hiveless_library(value hiveless_base)
hiveless_library(format hiveless_io hiveless_value simdjson::simdjson)
hiveless_library(expr hiveless_value PkgConfig::re2)
hiveless_library(hive hiveless_format hiveless_expr)
hiveless_library(keys hiveless_io hiveless_expr)
hiveless_library(ops hiveless_hive hiveless_keys)
hiveless_library(cli hiveless_ops)
hiveless_library(plot hiveless_hive)
target_compile_definitions(hiveless_cli PRIVATE HIVELESS_VERSION="${PROJECT_VERSION}")
hiveless_library(sqoop hiveless_cli)
add_subdirectory(mysql)
add_subdirectory(hbase)

# Highway compiles a file of vector code several times over, so it cannot share a unit with others.
set_source_files_properties(base/simd.cpp format/scanner.cpp format/json_cutter.cpp format/json_escapes.cpp
                            value/plain_numbers.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
