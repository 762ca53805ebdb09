// What equations.hpp needs from outside its namespace.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <stdexcept>
#include <string_view>

#include "candle/core/text.hpp"
