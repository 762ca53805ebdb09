# Someone else's project, which uses an installed candle.
cmake_minimum_required(VERSION 4.4)
project(outside LANGUAGES CXX)

find_package(candle 0.1 REQUIRED)
add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE candle::learn)
