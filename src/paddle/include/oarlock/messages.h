// The C interface between a library of operators and Oarlock, and the C++ values that pass through it.
#pragma once

#include "oarlock/tensor.h"

extern "C" {

// One value. Its memory is the sender's, and lasts until the function that got it returns.
struct OarlockMessage {
  int32_t kind, dtype;
  int64_t integer;  // a number; or the length of a text or a list; or a tensor's rank
  double real;
  const int64_t* shape;
  const void* data;  // a tensor's elements, a text's bytes, or a list's messages
};

// Both sides call each other alike: with a request, and a function that must be given the one reply.
typedef void (*OarlockReply)(const OarlockMessage* reply, void* context);
typedef void (*OarlockHost)(const OarlockMessage* request, OarlockReply reply, void* context);
}

// What must not be shared between two libraries in one process, and what must be visible in each.
#ifdef _WIN32
#define OARLOCK_PRIVATE
#define OARLOCK_EXPORTED __attribute__((dllexport, used))
#else
#define OARLOCK_PRIVATE __attribute__((visibility("hidden")))
#define OARLOCK_EXPORTED __attribute__((visibility("default"), used))
#endif

namespace oarlock {

using paddle::DataType, paddle::Tensor;

enum Kind : int32_t { kNothing, kBoolean, kInteger, kReal, kText, kType, kTensor, kList, kError };

template <class T> struct IsVector : std::false_type {};
template <class T> struct IsVector<std::vector<T>> : std::true_type {};
template <class T> struct IsOptional : std::false_type {};
template <class T> struct IsOptional<paddle::optional<T>> : std::true_type {};

// A message that owns its parts.
struct Value {
  Kind kind = kNothing;
  int64_t integer = 0;
  double real = 0;
  std::string text;
  Tensor tensor;
  std::vector<Value> items;

  Value() = default;
  Value(bool flag) : kind(kBoolean), integer(flag) {}
  Value(const char* text, Kind kind = kText) : kind(kind), text(text) {}
  Value(const std::string& text) : kind(kText), text(text) {}
  Value(DataType dtype) : kind(dtype == DataType::UNDEFINED ? kNothing : kType), integer(int64_t(dtype)) {}
  Value(const Tensor& tensor) : kind(tensor.defined() ? kTensor : kNothing), tensor(tensor) {}
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  Value(T number) : kind(std::is_integral_v<T> ? kInteger : kReal), real(double(number)) {
    if constexpr (std::is_integral_v<T>) integer = number;
  }
  template <class T>
  Value(const std::vector<T>& list) : kind(kList), items(list.begin(), list.end()) {}
  template <class T>
  Value(const paddle::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  // Tensors are views of the message's memory, unless they are to be copied.
  Value(const OarlockMessage& message, bool copy)
      : kind(Kind(message.kind)), integer(message.integer), real(message.real) {
    if (kind == kText || kind == kError) text.assign(static_cast<const char*>(message.data), integer);
    if (kind == kTensor) {
      tensor = Tensor(const_cast<void*>(message.data), Tensor::Shape(message.shape, message.shape + integer),
                      DataType(message.dtype));
      if (copy) tensor = tensor.copy_to(paddle::CPUPlace());
    }
    for (int64_t at = 0; kind == kList && at < integer; ++at) {
      items.emplace_back(static_cast<const OarlockMessage*>(message.data)[at], copy);
    }
  }

  // It lasts until this value changes.
  OarlockMessage message() {
    if (kind == kTensor) {
      return {kind, int32_t(tensor.dtype()), int64_t(tensor.dims().size()), 0, tensor.dims().data(), tensor.data()};
    }
    if (kind == kText || kind == kError) return {kind, 0, int64_t(text.size()), 0, nullptr, text.data()};
    parts_.clear();
    for (Value& item : items) parts_.push_back(item.message());
    return {kind, 0, kind == kList ? int64_t(items.size()) : integer, real, nullptr, parts_.data()};
  }

  template <class T>
  T as() const {
    if constexpr (IsOptional<T>::value) {
      return kind == kNothing ? T() : T(as<typename T::value_type>());
    } else if constexpr (IsVector<T>::value) {
      require(kind == kList, "a vector");
      T list;
      for (const Value& item : items) list.push_back(item.as<typename T::value_type>());
      return list;
    } else if constexpr (std::is_same_v<T, Tensor>) {
      require(kind == kTensor, "a Tensor");
      return tensor;
    } else if constexpr (std::is_same_v<T, DataType>) {
      require(kind == kType, "a DataType");
      return DataType(integer);
    } else if constexpr (std::is_same_v<T, std::string>) {
      require(kind == kText, "a string");
      return text;
    } else {
      require(kind == kBoolean || kind == kInteger || (kind == kReal && !std::is_integral_v<T>), "such a number");
      return kind == kReal ? T(real) : T(integer);
    }
  }

 private:
  static void require(bool fits, const char* wanted) {
    if (!fits) throw std::runtime_error(std::string("a function takes ") + wanted + " where another is declared");
  }

  std::vector<OarlockMessage> parts_;
};

OARLOCK_PRIVATE inline OarlockHost& host() {
  static OarlockHost function = nullptr;
  return function;
}

// Has Oarlock run one of its own functions. The first of `request` is its name.
inline Value ask(const std::vector<Value>& request) {
  PD_CHECK(host(), "tensor functions can't be called while the library is being loaded");
  Value list(request), answer("the call was interrupted", kError);
  OarlockMessage message = list.message();
  OarlockReply keep = [](const OarlockMessage* reply, void* into) {
    try {
      *static_cast<Value*>(into) = Value(*reply, true);
    } catch (const std::exception& error) {  // it must not unwind through Python
      *static_cast<Value*>(into) = Value(error.what(), kError);
    }
  };
  host()(&message, keep, &answer);
  if (answer.kind == kError) throw std::runtime_error(answer.text);
  return answer;
}

}  // namespace oarlock
