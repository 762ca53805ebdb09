#pragma once

// LibTorch holds Gloo's code but does not ship its headers, which ProcessGroupGloo.hpp includes. These few
// declarations let that header compile. We only call LibTorch's own functions on its own classes, whose
// layouts come from its own header; no Gloo object is made, called or measured in our code, so nothing here
// can drift from the binary unnoticed.

#include <chrono>
#include <string>
#include <vector>

namespace gloo {

class Context {
 public:
  void setTimeout(std::chrono::milliseconds timeout);
};

namespace transport {
class Device;
class UnboundBuffer {};
}  // namespace transport

namespace rendezvous {
class Store {
 public:
  virtual ~Store();
  virtual void set(const std::string& key, const std::vector<char>& data) = 0;
  virtual std::vector<char> get(const std::string& key) = 0;
  virtual void wait(const std::vector<std::string>& keys) = 0;
  virtual void wait(const std::vector<std::string>& keys, const std::chrono::milliseconds& timeout) = 0;
};
}  // namespace rendezvous

}  // namespace gloo
