// Defining operators, and the one function through which Oarlock finds and calls them.
#pragma once

#include <tuple>
#include <utility>

#include "oarlock/messages.h"

namespace paddle {

inline std::string Grad(const std::string& name) { return name + "@GRAD"; }
inline std::string Vec(const std::string& name) { return name + "@VECTOR"; }
inline std::string Optional(const std::string& name) { return name + "@OPTIONAL"; }

}  // namespace paddle

namespace oarlock {

using Values = std::vector<Value>;
using Function = Value (*)(const Values& arguments);

// Gives the list that `function` returns, and a list with each argument that it could change, or else nothing.
// A shape function may leave the attributes out, so arguments beyond its parameters are passed over.
template <class Result, class... Parameters, size_t... At>
Value call(Result (*function)(Parameters...), const Values& arguments, std::index_sequence<At...>) {
  PD_CHECK(sizeof...(At) <= arguments.size(), "a function has more parameters than the operator declares");
  std::tuple<std::decay_t<Parameters>...> held{arguments[At].template as<std::decay_t<Parameters>>()...};
  Value result = Values();
  if constexpr (std::is_void_v<Result>) {
    function(std::get<At>(held)...);
  } else {
    result = function(std::get<At>(held)...);
  }
  Values changed{(std::is_same_v<Parameters, std::decay_t<Parameters>&> ? Value(std::get<At>(held)) : Value())...};
  return Values{result, Value(changed)};
}

template <class Result, class... Parameters>
Value call(Result (*function)(Parameters...), const Values& arguments) {
  return call(function, arguments, std::index_sequence_for<Parameters...>());
}

template <auto Typed>
Value untyped(const Values& arguments) {
  return call(Typed, arguments);
}

// An operator, or its gradient of some order.
struct Definition {
  using Names = std::vector<std::string>;

  Definition& Inputs(Names names) { return inputs = names, *this; }
  Definition& Outputs(Names names) { return outputs = names, *this; }
  Definition& Attrs(Names names) { return attributes = names, *this; }
  Definition& SetKernelFn(Function function) { return functions[0] = function, *this; }
  Definition& SetInferShapeFn(Function function) { return functions[1] = function, *this; }
  Definition& SetInferDtypeFn(Function function) { return functions[2] = function, *this; }
  Definition& SetInplaceMap(std::initializer_list<std::pair<std::string, std::string>> pairs) {
    for (const auto& [input, output] : pairs) in_place.push_back({input, output});
    return *this;
  }

  Value description() const {
    Values has{functions[0] != nullptr, functions[1] != nullptr, functions[2] != nullptr};
    return Values{name, order, inputs, outputs, attributes, in_place, has};
  }

  std::string name;
  int order;
  Names inputs, outputs, attributes;
  std::vector<Names> in_place;
  Function functions[3];
};

OARLOCK_PRIVATE inline std::vector<std::unique_ptr<Definition>>& definitions() {
  static std::vector<std::unique_ptr<Definition>> all;
  return all;
}

inline Definition& define(const char* name, int order) {
  return *definitions().emplace_back(new Definition{name, order, {}, {}, {}, {}, {}});
}

// A request is nothing, for the descriptions; or a definition's number, its function's number, and the arguments.
inline Value answer(const Value& request) {
  if (request.kind == kNothing) {
    Values all;
    for (const auto& definition : definitions()) all.push_back(definition->description());
    return all;
  }
  const Values& parts = request.items;
  return definitions()[parts[0].integer]->functions[parts[1].integer](parts[2].items);
}

}  // namespace oarlock

// The number in its name is the interface's version.
extern "C" OARLOCK_EXPORTED inline void oarlock_operators_1(OarlockHost host, const OarlockMessage* request,
                                                            OarlockReply reply, void* context) {
  oarlock::Value result;
  try {
    if (!oarlock::host()) oarlock::host() = host;
    result = oarlock::answer(oarlock::Value(*request, false));
  } catch (const std::exception& error) {
    result = oarlock::Value(error.what(), oarlock::kError);
  } catch (...) {
    result = oarlock::Value("it threw something that is no std::exception", oarlock::kError);
  }
  OarlockMessage message = result.message();
  reply(&message, context);
}

#define OARLOCK_DEFINE(name, order) \
  [[maybe_unused]] static ::oarlock::Definition& oarlock_definition_##order##_##name = ::oarlock::define(#name, order)
#define PD_BUILD_OP(name) OARLOCK_DEFINE(name, 0)
#define PD_BUILD_GRAD_OP(name) OARLOCK_DEFINE(name, 1)
#define PD_BUILD_DOUBLE_GRAD_OP(name) OARLOCK_DEFINE(name, 2)
#define PD_KERNEL(...) (&::oarlock::untyped<&__VA_ARGS__>)
#define PD_INFER_SHAPE PD_KERNEL
#define PD_INFER_DTYPE PD_KERNEL
