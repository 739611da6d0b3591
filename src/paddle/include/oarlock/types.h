// Element types, places, and the macros that check and dispatch.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace oarlock {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  ((stream << parts), ...);
  return stream.str();
}

[[noreturn]] inline void fail(const std::string& message, const char* otherwise, const char* file, int line) {
  throw std::runtime_error(text(message.empty() ? otherwise : message, "\n  [", file, ":", line, "]"));
}

// A float of 16 bits, of which `Fraction` follow the point. Arithmetic goes through `float`.
template <int Fraction>
struct NarrowFloat {
  static constexpr int kInfinity = 0x7fff >> Fraction << Fraction, kLeastExponent = 1 - (0x3fff >> Fraction);
  uint16_t x;

  NarrowFloat() = default;
  NarrowFloat(double value) : x(std::signbit(value) ? 0x8000 : 0) {
    if (!std::isfinite(value)) {
      x |= std::isnan(value) ? 0x7fff : kInfinity;
    } else if (value != 0) {
      int exponent = std::ilogb(value) < kLeastExponent ? kLeastExponent : std::ilogb(value);
      int steps = int(std::nearbyint(std::ldexp(std::fabs(value), Fraction - exponent)));
      int bits = ((exponent - kLeastExponent) << Fraction) + steps;
      x |= bits < kInfinity ? bits : kInfinity;
    }
  }
  operator float() const {
    int bits = x & 0x7fff, field = bits >> Fraction, shift = field ? field - 1 : 0;
    float size = std::ldexp(float(bits - (shift << Fraction)), shift + kLeastExponent - Fraction);
    return std::copysign(bits > kInfinity ? NAN : bits == kInfinity ? INFINITY : size, x & 0x8000 ? -1.0f : 1.0f);
  }
  NarrowFloat& operator+=(float other) { return *this = *this + other; }
  NarrowFloat& operator-=(float other) { return *this = *this - other; }
  NarrowFloat& operator*=(float other) { return *this = *this * other; }
  NarrowFloat& operator/=(float other) { return *this = *this / other; }
};

}  // namespace oarlock

#define PD_THROW(...) ::oarlock::fail(::oarlock::text(__VA_ARGS__), "the operator failed", __FILE__, __LINE__)
#define PD_CHECK(condition, ...)                                                                       \
  do {                                                                                                 \
    if (!(condition)) ::oarlock::fail(::oarlock::text(__VA_ARGS__), "expected " #condition, __FILE__, __LINE__); \
  } while (0)

namespace paddle {

using float16 = oarlock::NarrowFloat<10>;
using bfloat16 = oarlock::NarrowFloat<7>;

// Each type's enumerator, name and C++ type. `runtime/extensions/messages.py` lists them in the same order.
#define OARLOCK_TYPES(each)                                                                               \
  each(BOOL, "bool", bool) each(UINT8, "uint8", uint8_t) each(INT8, "int8", int8_t)                       \
  each(INT16, "int16", int16_t) each(INT32, "int32", int32_t) each(INT64, "int64", int64_t)               \
  each(FLOAT16, "float16", float16) each(BFLOAT16, "bfloat16", bfloat16) each(FLOAT32, "float32", float)  \
  each(FLOAT64, "float64", double)

#define OARLOCK_EACH(name, label, type) name,
enum class DataType : int32_t { UNDEFINED, OARLOCK_TYPES(OARLOCK_EACH) };
#undef OARLOCK_EACH

inline size_t SizeOf(DataType dtype) {
#define OARLOCK_EACH(name, label, type) dtype == DataType::name ? sizeof(type):
  return OARLOCK_TYPES(OARLOCK_EACH) 0;
#undef OARLOCK_EACH
}

inline std::ostream& operator<<(std::ostream& stream, DataType dtype) {
#define OARLOCK_EACH(name, label, type) dtype == DataType::name ? label:
  return stream << (OARLOCK_TYPES(OARLOCK_EACH) "undefined");
#undef OARLOCK_EACH
}

template <class T>
constexpr DataType data_type_of() {
#define OARLOCK_EACH(name, label, type) std::is_same_v<std::remove_cv_t<T>, type> ? DataType::name:
  return OARLOCK_TYPES(OARLOCK_EACH) DataType::UNDEFINED;
#undef OARLOCK_EACH
}

enum class PlaceType { kUNK = -1, kCPU, kGPU };

// Tensors are always on the CPU. The others exist so that a source can compare with them.
struct Place {
  Place(PlaceType type = PlaceType::kCPU) : type(type) {}
  friend bool operator==(const Place& a, const Place& b) { return a.type == b.type; }
  friend bool operator!=(const Place& a, const Place& b) { return a.type != b.type; }
  PlaceType type;
};
struct CPUPlace : Place {};
struct GPUPlace : Place {
  explicit GPUPlace(int = 0) : Place(PlaceType::kGPU) {}
};

}  // namespace paddle

namespace phi {
using paddle::CPUPlace, paddle::DataType, paddle::GPUPlace, paddle::Place, paddle::SizeOf;
namespace dtype {
using paddle::bfloat16, paddle::float16;
}
}  // namespace phi

// A dispatch calls its last argument, a lambda, with `data_t` standing for the C++ type of `dtype`.
#define OARLOCK_CASE(name, type, ...)       \
  case ::paddle::DataType::name: {          \
    using data_t [[maybe_unused]] = type;   \
    return __VA_ARGS__();                   \
  }
#define OARLOCK_FLOATS(...) OARLOCK_CASE(FLOAT32, float, __VA_ARGS__) OARLOCK_CASE(FLOAT64, double, __VA_ARGS__)
#define OARLOCK_INTEGERS(...)                                                           \
  OARLOCK_CASE(UINT8, uint8_t, __VA_ARGS__) OARLOCK_CASE(INT8, int8_t, __VA_ARGS__)     \
  OARLOCK_CASE(INT16, int16_t, __VA_ARGS__) OARLOCK_CASE(INT32, int32_t, __VA_ARGS__)   \
  OARLOCK_CASE(INT64, int64_t, __VA_ARGS__)
#define OARLOCK_DISPATCH(dtype, name, ...)                                                      \
  [&] {                                                                                         \
    switch (const ::paddle::DataType oarlock_dtype = dtype; oarlock_dtype) {                    \
      __VA_ARGS__                                                                               \
      default:                                                                                  \
        PD_THROW("function " #name " is not implemented for data type `", oarlock_dtype, "`");  \
    }                                                                                           \
  }()

#define PD_DISPATCH_FLOATING_TYPES(dtype, name, ...) OARLOCK_DISPATCH(dtype, name, OARLOCK_FLOATS(__VA_ARGS__))
#define PD_DISPATCH_INTEGRAL_TYPES(dtype, name, ...) OARLOCK_DISPATCH(dtype, name, OARLOCK_INTEGERS(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_HALF_TYPES(dtype, name, ...) \
  OARLOCK_DISPATCH(dtype, name, OARLOCK_FLOATS(__VA_ARGS__) OARLOCK_CASE(FLOAT16, ::paddle::float16, __VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_INTEGRAL_TYPES(dtype, name, ...) \
  OARLOCK_DISPATCH(dtype, name, OARLOCK_FLOATS(__VA_ARGS__) OARLOCK_INTEGERS(__VA_ARGS__))
#define PD_VISIT_FLOATING_TYPES PD_DISPATCH_FLOATING_TYPES
#define PD_VISIT_INTEGRAL_TYPES PD_DISPATCH_INTEGRAL_TYPES
#define PD_VISIT_FLOATING_AND_HALF_TYPES PD_DISPATCH_FLOATING_AND_HALF_TYPES
#define PD_VISIT_FLOATING_AND_INTEGRAL_TYPES PD_DISPATCH_FLOATING_AND_INTEGRAL_TYPES
