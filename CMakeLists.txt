cmake_minimum_required(VERSION 3.18...3.31)
project(dynaclust VERSION 0.1.0 LANGUAGES CXX)

option(DYNACLUST_OPENMP "Use OpenMP threads where the compiler has them" ON)
option(DYNACLUST_PYTHON "Build the Python extension" ${SKBUILD})
option(DYNACLUST_TESTS "Build the C++ tests" OFF)
option(DYNACLUST_BENCHMARKS "Build the C++ benchmarks" OFF)
option(DYNACLUST_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# A fused multiply-add rounds differently, and labels must not depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
if(DYNACLUST_WERROR)
  add_compile_options(-Werror)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
add_library(dynaclust STATIC ${core_sources})
target_compile_features(dynaclust PUBLIC cxx_std_17)
target_include_directories(dynaclust
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> $<INSTALL_INTERFACE:include>
  PRIVATE cpp/src)

if(DYNACLUST_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(OpenMP_CXX_FOUND)
  target_link_libraries(dynaclust PRIVATE OpenMP::OpenMP_CXX)
endif()

if(DYNACLUST_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  # NO_EXTRAS: link-time optimisation could move AVX-512 code into the baseline.
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  # The bindings do no arithmetic, and build much faster with little optimisation.
  target_compile_options(_core PRIVATE -O1)
  target_link_libraries(_core PRIVATE dynaclust)
  install(TARGETS _core DESTINATION dynaclust)
endif()

if(DYNACLUST_TESTS)
  enable_testing()
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(core_tests ${test_sources})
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
