cmake_minimum_required(VERSION 3.18...3.31)
project(dynaclust VERSION 0.1.0 LANGUAGES CXX)

# Two OpenMP runtimes in one process can crash on macOS and Windows, and faiss brings its own.
include(CMakeDependentOption)
cmake_dependent_option(DYNACLUST_OPENMP "Use OpenMP's threads, and not the standard library's" ON
  "NOT APPLE;NOT WIN32" OFF)
option(DYNACLUST_PYTHON "Build the Python extension" OFF)
option(DYNACLUST_TESTS "Build the C++ tests" OFF)
option(DYNACLUST_BENCHMARKS "Build the C++ benchmarks" OFF)
option(DYNACLUST_WERROR "Treat warnings as errors" OFF)
option(DYNACLUST_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(MSVC)
  message(FATAL_ERROR "dynaclust needs the vector extensions of GCC or Clang. On Windows, put "
    "MinGW-w64's g++ on the PATH; see docs/installing.md.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# A fused multiply-add rounds differently, and labels must not depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
# Loops that must not branch join their tests with &.
add_compile_options($<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>)
if(WIN32)
  add_compile_definitions(_USE_MATH_DEFINES)
  add_link_options(-static)  # Users have no MinGW runtime.
  # GCC cannot align the stack beyond 16 bytes there, yet spills wide vectors as if it had.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
endif()
if(DYNACLUST_WERROR)
  add_compile_options(-Werror)
endif()
if(DYNACLUST_SANITIZE)
  # GCC leaves float-cast-overflow out of "undefined".
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -g1 -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
  # Sanitizers make this warning cry wolf.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/src/base/simd/kernels/*.cpp)
list(REMOVE_ITEM core_sources ${kernel_sources})
add_library(dynaclust STATIC ${core_sources})
add_library(dynaclust::dynaclust ALIAS dynaclust)
target_compile_features(dynaclust PUBLIC cxx_std_17)
target_include_directories(dynaclust
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  PRIVATE cpp/src)

# The vector kernels are compiled once for each instruction set; see cpp/src/base/simd/dispatch.hpp.
function(add_kernels isa)
  add_library(kernels_${isa} OBJECT ${kernel_sources})
  target_include_directories(kernels_${isa} PRIVATE cpp/include cpp/src)
  target_compile_definitions(kernels_${isa} PRIVATE DYNACLUST_KERNEL_ISA=${isa})
  target_compile_options(kernels_${isa} PRIVATE ${ARGN})
  target_sources(dynaclust PRIVATE $<TARGET_OBJECTS:kernels_${isa}>)
endfunction()
add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" DYNACLUST_TARGETS_X86)
if(DYNACLUST_TARGETS_X86)
  add_kernels(avx2 -mavx2)
  add_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  target_compile_definitions(dynaclust PRIVATE DYNACLUST_X86_KERNELS)
endif()

find_package(Threads REQUIRED)
target_link_libraries(dynaclust PRIVATE Threads::Threads)
set(uses_openmp OFF)
if(DYNACLUST_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    set(uses_openmp ON)
    target_link_libraries(dynaclust PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

include(cmake/install.cmake)

if(DYNACLUST_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  # NO_EXTRAS: link-time optimisation could move AVX-512 code into the baseline.
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  # The bindings do no arithmetic, and build much faster with little optimisation.
  target_compile_options(_core PRIVATE -O1)
  target_link_libraries(_core PRIVATE dynaclust)
  install(TARGETS _core DESTINATION dynaclust COMPONENT python)
endif()

if(DYNACLUST_TESTS)
  enable_testing()
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(core_tests ${test_sources})
  target_include_directories(core_tests PRIVATE cpp/src)
  target_link_libraries(core_tests PRIVATE dynaclust)
  add_test(NAME core_tests COMMAND core_tests)
endif()

if(DYNACLUST_BENCHMARKS)
  file(GLOB benchmark_sources CONFIGURE_DEPENDS bench/cpp/*.cpp)
  foreach(source ${benchmark_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE dynaclust)
  endforeach()
endif()
