# These link only with clang; fuzz.mk builds them.
add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL harness.cpp)
target_link_libraries(fuzz_harness PUBLIC hiveless_commands)

foreach(name dates ddl expressions paths rows statements)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE fuzz_harness)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
