# Read by CMake at each project() of llama-cpp-python's build. It leaves out the helpers for
# llama.cpp's own programs, which Scrubjay never loads and which take most of the time to compile.
# These are plain variables because that build forces the cached ones.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF)
