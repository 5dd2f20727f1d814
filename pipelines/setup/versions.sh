# shellcheck shell=bash disable=SC2034
# The minimum version of each tool. CMakeLists.txt, .python-version and .ruff.toml state the same.

GCC_VERSION=16
CMAKE_VERSION=4.4
PYTHON_VERSION=3.15
JAVA_VERSION=25
MAVEN_VERSION=3.10.3
