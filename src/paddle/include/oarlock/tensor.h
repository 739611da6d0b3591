// `paddle::Tensor`: a shape, a type and row-major memory. Copies of a tensor share that memory.
#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "oarlock/types.h"

namespace paddle {

inline constexpr std::nullopt_t none = std::nullopt;

template <class T>
struct optional : std::optional<T> {
  using std::optional<T>::optional;
  T& get() { return this->value(); }
  const T& get() const { return this->value(); }
  T* get_ptr() { return *this ? &get() : nullptr; }
  const T* get_ptr() const { return *this ? &get() : nullptr; }
  bool is_initialized() const { return this->has_value(); }
};

class Tensor {
 public:
  using Shape = std::vector<int64_t>;

  Tensor() = default;

  // Has no memory until `mutable_data` is called.
  explicit Tensor(const Place& place, Shape shape = {}) : shape_(std::move(shape)) {
    PD_CHECK(place == CPUPlace(), "a C++ operator can make tensors on the CPU only");
  }

  // Over memory that the caller keeps alive.
  Tensor(void* data, Shape shape, DataType dtype)
      : memory_(std::shared_ptr<void>(), data), shape_(std::move(shape)), dtype_(dtype) {}

  // Filled with zeros.
  Tensor(Shape shape, DataType dtype, const Place& place) : Tensor(place, std::move(shape)) { allocate(dtype); }

  Shape shape() const { return shape_; }
  const Shape& dims() const { return shape_; }
  int64_t size() const { return numel(); }
  int64_t numel() const {
    int64_t count = 1;
    for (int64_t size : shape_) count *= size;
    return count;
  }
  DataType dtype() const { return dtype_; }
  DataType type() const { return dtype_; }
  Place place() const { return CPUPlace(); }

  bool defined() const { return dtype_ != DataType::UNDEFINED; }
  bool initialized() const { return defined(); }
  bool is_initialized() const { return defined(); }
  bool is_cpu() const { return true; }
  bool is_dense_tensor() const { return true; }
  bool is_contiguous() const { return true; }
  bool is_gpu() const { return false; }
  bool is_gpu_pinned() const { return false; }
  bool is_xpu() const { return false; }
  bool is_custom_device() const { return false; }

  void* data() { return memory_.get(); }
  const void* data() const { return memory_.get(); }
  template <class T>
  T* data() {
    return elements<T>();
  }
  template <class T>
  const T* data() const {
    return elements<T>();
  }
  template <class T>
  T* mutable_data(const Place& place = CPUPlace()) {
    if (dtype_ != data_type_of<T>()) *this = Tensor(shape_, data_type_of<T>(), place);
    return elements<T>();
  }

  // Keeps the memory if it has as many elements. Otherwise `mutable_data` must follow.
  void reshape(const Shape& shape) {
    Tensor other(CPUPlace(), shape);
    if (other.numel() == numel()) {
      shape_ = shape;
    } else {
      *this = other;
    }
  }

  // A view of the rows from `begin` up to `end`.
  Tensor slice(int64_t begin, int64_t end) const {
    PD_CHECK(!shape_.empty() && 0 <= begin && begin <= end && end <= shape_[0], "slice: the tensor has no rows ",
             begin, " to ", end);
    Tensor rows = *this;
    int64_t offset = begin ? begin * (numel() / shape_[0]) * SizeOf(dtype_) : 0;
    rows.memory_ = std::shared_ptr<void>(memory_, static_cast<char*>(memory_.get()) + offset);
    rows.shape_[0] = end - begin;
    return rows;
  }

  Tensor copy_to(const Place& place, bool /* blocking */ = true) const {
    Tensor copy(shape_, dtype_, place);
    if (numel()) std::memcpy(copy.data(), data(), numel() * SizeOf(dtype_));
    return copy;
  }
  Tensor contiguous() const { return *this; }
  Tensor cast(DataType dtype) const;

 private:
  template <class T>
  T* elements() const {
    PD_CHECK(dtype_ == data_type_of<T>(), "the tensor holds ", dtype_, ", and is read as ", data_type_of<T>());
    return static_cast<T*>(memory_.get());
  }

  void allocate(DataType dtype) {
    PD_CHECK(dtype != DataType::UNDEFINED, "a tensor needs an element type");
    double bytes = SizeOf(dtype);
    for (int64_t size : shape_) {
      PD_CHECK(size >= 0, "a tensor can't have the size ", size);
      bytes *= size;
    }
    void* memory = bytes < 0x1p52 ? std::calloc(size_t(bytes) + 1, 1) : nullptr;
    PD_CHECK(memory, "there is no memory for a tensor of ", bytes, " bytes");
    memory_.reset(memory, std::free);
    dtype_ = dtype;
  }

  std::shared_ptr<void> memory_;
  Shape shape_;
  DataType dtype_ = DataType::UNDEFINED;
};

}  // namespace paddle
