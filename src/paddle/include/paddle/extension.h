// What the source of a C++ operator includes. It needs C++17, and no library: see docs/extensions.md.
#pragma once

// Operators that were written for PaddlePaddle count on these.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "oarlock/functions.h"
#include "oarlock/operators.h"
