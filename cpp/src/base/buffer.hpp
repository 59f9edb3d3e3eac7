// A large array that is not cleared when it is made, so that the threads that fill it also share
// the cost of first touching its memory.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

namespace dynaclust {

// Asks for large pages where the system has them. They make first touches several times cheaper.
void prefer_large_pages(void* begin, std::size_t bytes);

template <typename Item>
class Buffer {
  static_assert(std::is_trivial_v<Item>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : items_(new Item[size]), size_(size) {
    prefer_large_pages(data(), size * sizeof(Item));
  }

  std::size_t size() const { return size_; }
  Item* data() { return items_.get(); }
  const Item* data() const { return items_.get(); }
  Item& operator[](std::size_t index) { return data()[index]; }
  const Item& operator[](std::size_t index) const { return data()[index]; }
  Item* begin() { return data(); }
  Item* end() { return data() + size_; }
  const Item* begin() const { return data(); }
  const Item* end() const { return data() + size_; }

 private:
  std::unique_ptr<Item[]> items_;
  std::size_t size_ = 0;
};

}  // namespace dynaclust
