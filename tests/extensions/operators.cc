// Operators for the tests. The same source builds on PaddlePaddle 3.3.1.
#include "paddle/extension.h"

using paddle::DataType;
using paddle::Tensor;
using Shape = std::vector<int64_t>;

// factor * x ** 3, with gradients of the first and second order, and no shape function.
std::vector<Tensor> Cube(const Tensor& x, float factor) {
  PD_CHECK(factor != 0, "a factor of ", factor, " is useless");
  Tensor y = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_TYPES(x.type(), "cube", ([&] {
    const data_t* from = x.data<data_t>();
    data_t* to = y.data<data_t>();
    for (int64_t i = 0; i < x.numel(); ++i) to[i] = factor * from[i] * from[i] * from[i];
  }));
  return {y};
}
std::vector<Tensor> CubeGrad(const Tensor& x, const Tensor& dy, float factor) {
  return {paddle::experimental::scale(x * x * dy, 3 * factor)};
}
std::vector<Tensor> CubeGradGrad(const Tensor& x, const Tensor& dy, const Tensor& ddx, float factor) {
  return {paddle::experimental::scale(x * dy * ddx, 6 * factor), paddle::experimental::scale(x * x * ddx, 3 * factor)};
}
std::vector<Shape> CubeGradGradShape(const Shape& x, const Shape& dy, const Shape& ddx) { return {x, dy}; }
PD_BUILD_OP(cube).Inputs({"X"}).Outputs({"Y"}).Attrs({"factor: float"}).SetKernelFn(PD_KERNEL(Cube));
PD_BUILD_GRAD_OP(cube)
    .Inputs({"X", paddle::Grad("Y")})
    .Outputs({paddle::Grad("X")})
    .Attrs({"factor: float"})
    .SetKernelFn(PD_KERNEL(CubeGrad));
PD_BUILD_DOUBLE_GRAD_OP(cube)
    .Inputs({"X", paddle::Grad("Y"), paddle::Grad(paddle::Grad("X"))})
    .Outputs({paddle::Grad("X"), paddle::Grad(paddle::Grad("Y"))})
    .Attrs({"factor: float"})
    .SetKernelFn(PD_KERNEL(CubeGradGrad))
    .SetInferShapeFn(PD_INFER_SHAPE(CubeGradGradShape));

// The positive elements and their places: two results whose size depends on the data.
std::vector<Tensor> Positive(const Tensor& x) {
  Tensor places = paddle::empty({x.numel()}, DataType::INT64, x.place());
  int64_t count = 0;
  for (int64_t i = 0; i < x.numel(); ++i) {
    if (x.data<float>()[i] > 0) places.data<int64_t>()[count++] = i;
  }
  places = places.slice(0, count);
  return {paddle::gather(paddle::reshape(x, {-1}), places, 0), places};
}
std::vector<Shape> PositiveShape(const Shape& x) { return {{-1}, {-1}}; }
std::vector<DataType> PositiveType(DataType x) { return {x, DataType::INT64}; }
PD_BUILD_OP(positive)
    .Inputs({"X"})
    .Outputs({"Values", "Places"})
    .SetKernelFn(PD_KERNEL(Positive))
    .SetInferShapeFn(PD_INFER_SHAPE(PositiveShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(PositiveType));

// exp(sum(parts) + bias): a list, an optional input, and a gradient that reads the result.
std::vector<Tensor> Total(const std::vector<Tensor>& parts, const paddle::optional<Tensor>& bias) {
  Tensor total = bias ? bias.get() : paddle::full(parts[0].shape(), 0, parts[0].dtype());
  for (const Tensor& part : parts) total = paddle::add(total, part);
  return {paddle::exp(total)};
}
std::vector<Tensor> TotalGrad(const std::vector<Tensor>& parts, const Tensor& y, const Tensor& dy) {
  std::vector<Tensor> grads;
  for (size_t i = 0; i < parts.size(); ++i) grads.push_back(y * dy);
  return grads;
}
std::vector<Shape> TotalShape(const std::vector<Shape>& parts, const paddle::optional<Shape>& bias) {
  return {parts[0]};
}
std::vector<DataType> TotalType(const std::vector<DataType>& parts, const paddle::optional<DataType>& bias) {
  return {parts[0]};
}
PD_BUILD_OP(total)
    .Inputs({paddle::Vec("Parts"), paddle::Optional("Bias")})
    .Outputs({"Y"})
    .SetKernelFn(PD_KERNEL(Total))
    .SetInferShapeFn(PD_INFER_SHAPE(TotalShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(TotalType));
PD_BUILD_GRAD_OP(total)
    .Inputs({paddle::Vec("Parts"), "Y", paddle::Grad("Y")})
    .Outputs({paddle::Grad(paddle::Vec("Parts"))})
    .SetKernelFn(PD_KERNEL(TotalGrad));

// Adds every kind of attribute to x.
std::vector<Tensor> Attributes(const Tensor& x, bool flag, int count, int64_t big, const std::string& word,
                               const std::vector<int>& counts, const std::vector<float>& rates,
                               const std::vector<int64_t>& bigs, const std::vector<std::string>& words) {
  double sum = flag + count + (big >> 40) + word.size() + counts.back() + rates.back() + (bigs.back() >> 40);
  return {x + paddle::full(x.shape(), sum + words.back().size(), x.dtype())};
}
PD_BUILD_OP(attributes)
    .Inputs({"X"})
    .Outputs({"Y"})
    .Attrs({"flag: bool", "count: int", "big: int64_t", "word: std::string", "counts: std::vector<int>",
            "rates: std::vector<float>", "bigs: std::vector<int64_t>", "words: std::vector<std::string>"})
    .SetKernelFn(PD_KERNEL(Attributes));

// x += y, in place.
void AddTo(Tensor& x, const Tensor& y) {
  for (int64_t i = 0; i < x.numel(); ++i) x.data<float>()[i] += y.data<float>()[i];
}
std::vector<Tensor> AddToGrad(const Tensor& y, Tensor& dout) { return {paddle::experimental::scale(dout, 1)}; }
PD_BUILD_OP(add_to).Inputs({"X", "Y"}).Outputs({"Out"}).SetInplaceMap({{"X", "Out"}}).SetKernelFn(PD_KERNEL(AddTo));
PD_BUILD_GRAD_OP(add_to)
    .Inputs({"Y", paddle::Grad("Out")})
    .Outputs({paddle::Grad("X"), paddle::Grad("Y")})
    .SetInplaceMap({{paddle::Grad("Out"), paddle::Grad("X")}})
    .SetKernelFn(PD_KERNEL(AddToGrad));

// Its shape function is wrong, and its kernel can fail in the ways that `how` picks.
std::vector<Tensor> Faulty(const Tensor& x, int how) {
  if (how == 1) throw std::out_of_range("thrown by the kernel");
  if (how == 2) return {paddle::matmul(x, paddle::full({7, 7}, 1))};
  if (how == 3) return {x, x};
  if (how == 4) x.data<int64_t>();
  return {paddle::concat({x, x}, 0)};
}
PD_BUILD_OP(faulty).Inputs({"X"}).Outputs({"Y"}).Attrs({"how: int"}).SetKernelFn(PD_KERNEL(Faulty));
