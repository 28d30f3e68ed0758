// Follows a launch's accesses, to find those that are out of bounds or that race.
#pragma once

#include "runtime/cpu/kernel.h"

#include <cstdlib>

namespace tilec::runtime {

/// A growing array of trivial values; the runtime may not use the C++ library's.
template <typename T>
class List {
public:
  List() = default;
  List(const List &) = delete;
  List &operator=(const List &) = delete;
  ~List() { free(items); }

  /// False if memory, or the range of an index, has run out.
  bool push(const T &item) {
    if (count == capacity) {
      void *grown =
          capacity < INT32_MAX ? realloc(items, sizeof(T) * (2 * capacity + 16)) : nullptr;
      if (!grown)
        return false;
      items = static_cast<T *>(grown);
      capacity = 2 * capacity + 16;
    }
    items[count++] = item;
    return true;
  }
  T pop() { return items[--count]; }
  void clear() { count = 0; }
  uint32_t size() const { return count; }
  T &operator[](uint32_t index) { return items[index]; }
  T *begin() { return items; }
  T *end() { return items + count; }

private:
  T *items = nullptr;
  size_t count = 0;
  size_t capacity = 0;
};

/// Blocks run one at a time. Tokens, and each acquire that reads from a release, make one graph of
/// the whole launch; two accesses are ordered if a path leads from the later to the earlier.
class Sanitizer {
public:
  explicit Sanitizer(int64_t cellBits);
  Sanitizer(const Sanitizer &) = delete;
  Sanitizer &operator=(const Sanitizer &) = delete;
  ~Sanitizer();

  /// Lets the kernel reach a buffer, and forgets earlier accesses to it.
  void allow(Buffer buffer);
  Token join(Token first, Token second);
  void beginAccess(const Block &block, const Access &access, Token token);
  bool touch(uint64_t address, int64_t bit);
  Token endAccess() const { return result; }

  /// After `touch` has failed: the status, with the start of the message.
  tilec_status describe();
  bool hasFinding() const { return finding != Finding::None; }

private:
  enum class Finding : uint8_t { None, OutOfBounds, Conflict, OutOfMemory };

  /// One run of a memory op, or a join of tokens. Parents have lower numbers.
  struct Event {
    Token parents[2];
    const Access *access;
    int32_t block[3];
    Token knownAncestor;
    uint64_t lastSearch;
  };

  /// A link in a list of events. Cells with the same history share their links.
  struct Link {
    Token event;
    uint32_t next;
    uint32_t kinds; // a bit for each kind of access from here to the list's end
  };

  struct Cell {
    Token write;    // the latest weak one
    uint32_t since; // the other accesses after it
    Token released; // what an acquire of this cell is ordered after
  };

  struct Region {
    uint64_t begin, end;
    Cell *cells; // null until it is touched
  };

  template <typename T>
  uint32_t add(List<T> &list, const T &item);
  Cell *findCells(uint64_t address, int64_t bit);
  bool follows(Token earlier);
  bool conflictsWith(Token earlier);
  bool check(const Cell &cell);
  void record(Cell &cell);

  int64_t cellBits;
  List<Region> regions;
  List<Event> events;
  List<Link> links;
  List<Token> pending;
  uint64_t searches = 0;

  // The op that is running.
  Token current = 0;
  Token result = 0;
  uint32_t checkedLink = 0;

  Finding finding = Finding::None;
  uint64_t faultAddress = 0;
  Token rival = 0;
};

} // namespace tilec::runtime
