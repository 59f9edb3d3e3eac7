cmake_minimum_required(VERSION 3.18)
project(two_blobs LANGUAGES CXX)

find_package(dynaclust 0.1 REQUIRED)
add_executable(two_blobs two_blobs.cpp)
target_link_libraries(two_blobs PRIVATE dynaclust::dynaclust)
