// Paddle's tensor functions. All but `empty` run on Oarlock's kernels, and copy their results.
#pragma once

#include <tuple>

#include "oarlock/messages.h"

namespace paddle {
namespace experimental {

using paddle::DataType, paddle::Tensor;

// A number, or a tensor that holds one.
using Scalar = oarlock::Value;

struct IntArray : std::vector<int64_t> {
  IntArray() = default;
  IntArray(std::initializer_list<int64_t> sizes) : vector(sizes) {}
  template <class T>
  IntArray(const std::vector<T>& sizes) : vector(sizes.begin(), sizes.end()) {}
  const vector& GetData() const { return *this; }
};

#define OARLOCK_CALL(...) oarlock::ask({__func__, __VA_ARGS__}).as<Tensor>()

inline Tensor empty(const IntArray& shape, DataType dtype = DataType::FLOAT32, const Place& place = CPUPlace()) {
  return Tensor(shape, dtype, place);
}
inline Tensor empty_like(const Tensor& x, DataType dtype = DataType::UNDEFINED, const Place& place = CPUPlace()) {
  return empty(x.shape(), dtype == DataType::UNDEFINED ? x.dtype() : dtype, place);
}
inline Tensor full(const IntArray& shape, const Scalar& value, DataType dtype = DataType::FLOAT32,
                   const Place& place = CPUPlace()) {
  PD_CHECK(place == CPUPlace(), "a C++ operator can make tensors on the CPU only");
  return OARLOCK_CALL(shape.GetData(), value, dtype);
}
inline Tensor full_like(const Tensor& x, const Scalar& value, DataType dtype = DataType::UNDEFINED,
                        const Place& place = CPUPlace()) {
  return full(x.shape(), value, dtype == DataType::UNDEFINED ? x.dtype() : dtype, place);
}
inline Tensor zeros(const IntArray& shape, DataType dtype = DataType::FLOAT32, const Place& place = CPUPlace()) {
  return empty(shape, dtype, place);
}
inline Tensor zeros_like(const Tensor& x, DataType dtype = DataType::UNDEFINED, const Place& place = CPUPlace()) {
  return empty_like(x, dtype, place);
}
inline Tensor ones(const IntArray& shape, DataType dtype = DataType::FLOAT32, const Place& place = CPUPlace()) {
  return full(shape, 1, dtype, place);
}
inline Tensor ones_like(const Tensor& x, DataType dtype = DataType::UNDEFINED, const Place& place = CPUPlace()) {
  return full_like(x, 1, dtype, place);
}

#define OARLOCK_UNARY(name) \
  inline Tensor name(const Tensor& x) { return OARLOCK_CALL(x); }
OARLOCK_UNARY(abs) OARLOCK_UNARY(acos) OARLOCK_UNARY(asin) OARLOCK_UNARY(assign) OARLOCK_UNARY(atan)
OARLOCK_UNARY(ceil) OARLOCK_UNARY(cos) OARLOCK_UNARY(cosh) OARLOCK_UNARY(erf) OARLOCK_UNARY(exp) OARLOCK_UNARY(expm1)
OARLOCK_UNARY(floor) OARLOCK_UNARY(isfinite) OARLOCK_UNARY(isinf) OARLOCK_UNARY(isnan) OARLOCK_UNARY(log)
OARLOCK_UNARY(log1p) OARLOCK_UNARY(logical_not) OARLOCK_UNARY(nonzero) OARLOCK_UNARY(reciprocal) OARLOCK_UNARY(relu)
OARLOCK_UNARY(round) OARLOCK_UNARY(rsqrt) OARLOCK_UNARY(sigmoid) OARLOCK_UNARY(sign) OARLOCK_UNARY(silu)
OARLOCK_UNARY(sin) OARLOCK_UNARY(sinh) OARLOCK_UNARY(sqrt) OARLOCK_UNARY(square) OARLOCK_UNARY(tan) OARLOCK_UNARY(tanh)

#define OARLOCK_BINARY(name) \
  inline Tensor name(const Tensor& x, const Tensor& y) { return OARLOCK_CALL(x, y); }
OARLOCK_BINARY(add) OARLOCK_BINARY(atan2) OARLOCK_BINARY(bmm) OARLOCK_BINARY(divide) OARLOCK_BINARY(dot)
OARLOCK_BINARY(equal) OARLOCK_BINARY(floor_divide) OARLOCK_BINARY(gather_nd) OARLOCK_BINARY(greater_equal)
OARLOCK_BINARY(greater_than) OARLOCK_BINARY(less_equal) OARLOCK_BINARY(less_than) OARLOCK_BINARY(logical_and)
OARLOCK_BINARY(logical_or) OARLOCK_BINARY(masked_select) OARLOCK_BINARY(maximum) OARLOCK_BINARY(minimum)
OARLOCK_BINARY(multiply) OARLOCK_BINARY(not_equal) OARLOCK_BINARY(remainder) OARLOCK_BINARY(subtract)

#define OARLOCK_WITH_LIST(name) \
  inline Tensor name(const Tensor& x, const IntArray& list) { return OARLOCK_CALL(x, list.GetData()); }
OARLOCK_WITH_LIST(expand) OARLOCK_WITH_LIST(flip) OARLOCK_WITH_LIST(reshape) OARLOCK_WITH_LIST(squeeze)
OARLOCK_WITH_LIST(tile) OARLOCK_WITH_LIST(transpose) OARLOCK_WITH_LIST(unsqueeze)

#define OARLOCK_REDUCTION(name)                                                            \
  inline Tensor name(const Tensor& x, const IntArray& axes = {}, bool keepdim = false) {   \
    return OARLOCK_CALL(x, axes.GetData(), keepdim);                                       \
  }
OARLOCK_REDUCTION(all) OARLOCK_REDUCTION(any) OARLOCK_REDUCTION(max) OARLOCK_REDUCTION(mean) OARLOCK_REDUCTION(min)

inline Tensor sum(const Tensor& x, const IntArray& axes = {}, DataType dtype = DataType::UNDEFINED,
                  bool keepdim = false) {
  return OARLOCK_CALL(x, axes.GetData(), dtype, keepdim);
}
inline Tensor cast(const Tensor& x, DataType dtype) { return OARLOCK_CALL(x, dtype); }
inline Tensor clip(const Tensor& x, const Scalar& low, const Scalar& high) { return OARLOCK_CALL(x, low, high); }
inline Tensor concat(const std::vector<Tensor>& x, const Scalar& axis = 0) { return OARLOCK_CALL(x, axis); }
inline Tensor gather(const Tensor& x, const Tensor& index, const Scalar& axis = 0) {
  return OARLOCK_CALL(x, index, axis);
}
inline Tensor index_select(const Tensor& x, const Tensor& index, int axis = 0) { return OARLOCK_CALL(x, index, axis); }
inline Tensor matmul(const Tensor& x, const Tensor& y, bool transpose_x = false, bool transpose_y = false) {
  return OARLOCK_CALL(x, y, transpose_x, transpose_y);
}
inline Tensor pow(const Tensor& x, const Scalar& y) { return OARLOCK_CALL(x, y); }
inline Tensor scale(const Tensor& x, const Scalar& scale = 1.0, const Scalar& bias = 0.0, bool bias_last = true) {
  return OARLOCK_CALL(x, scale, bias, bias_last);
}
inline Tensor softmax(const Tensor& x, int axis = -1) { return OARLOCK_CALL(x, axis); }
inline Tensor stack(const std::vector<Tensor>& x, int axis = 0) { return OARLOCK_CALL(x, axis); }
inline Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y) { return OARLOCK_CALL(condition, x, y); }

inline std::vector<Tensor> split(const Tensor& x, const IntArray& sections, const Scalar& axis) {
  return oarlock::ask({"split", x, sections.GetData(), axis}).as<std::vector<Tensor>>();
}

// These two give the values and their indices.
inline std::tuple<Tensor, Tensor> argsort(const Tensor& x, int axis = -1, bool descending = false,
                                          bool stable = false) {
  Tensor indices = OARLOCK_CALL(x, axis, descending, stable);
  return {oarlock::ask({"sort", x, axis, descending}).as<Tensor>(), indices};
}
inline std::tuple<Tensor, Tensor> topk(const Tensor& x, const Scalar& k = 1, int axis = -1, bool largest = true,
                                       bool sorted = true) {
  auto found = oarlock::ask({"topk", x, k, axis, largest, sorted}).as<std::vector<Tensor>>();
  return {found[0], found[1]};
}

}  // namespace experimental

using namespace experimental;

inline Tensor Tensor::cast(DataType dtype) const { return experimental::cast(*this, dtype); }

#define OARLOCK_OPERATOR(sign, name)                                                                       \
  inline Tensor operator sign(const Tensor& x, const Tensor& y) { return name(x, y); }                     \
  inline Tensor operator sign(const Tensor& x, double y) { return name(x, full({}, y, x.dtype())); }       \
  inline Tensor operator sign(double x, const Tensor& y) { return name(full({}, x, y.dtype()), y); }
OARLOCK_OPERATOR(+, add) OARLOCK_OPERATOR(-, subtract) OARLOCK_OPERATOR(*, multiply) OARLOCK_OPERATOR(/, divide)
OARLOCK_OPERATOR(<, less_than) OARLOCK_OPERATOR(<=, less_equal) OARLOCK_OPERATOR(>, greater_than)
OARLOCK_OPERATOR(>=, greater_equal) OARLOCK_OPERATOR(==, equal) OARLOCK_OPERATOR(!=, not_equal)
inline Tensor operator-(const Tensor& x) { return scale(x, -1); }

}  // namespace paddle
