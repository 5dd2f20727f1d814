find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(unit_tests PRIVATE hiveless_cli hiveless_driver doctest::doctest)
target_compile_definitions(unit_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(fused_steps EXCLUDE_FROM_ALL ../properties/fused_steps.cpp)
target_link_libraries(fused_steps PRIVATE hiveless_cli)
set_target_properties(fused_steps PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(unit_tests fused_steps)
