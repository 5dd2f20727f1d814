file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hiveless-generate ${sources})
# CLI11 is slow to optimise, and main.cpp does none of the work.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
