// Keeps the history of each element that a launch touches, and the order of its accesses.
#include "runtime/cpu/sanitizer.h"

#include "runtime/failure.h"

#include <algorithm>
#include <cinttypes>

namespace tilec::runtime {

static uint32_t kindOf(const Access &access) {
  const bool isShared = access.flags & Access::AcrossBlocks;
  return 1U << ((access.flags & Access::Writes ? 1 : 0) + (isShared ? 2 : 0));
}

/// The kinds that may race with an access: one of the two writes, and one is no atomic of the grid.
static uint32_t rivalKindsOf(const Access &access) {
  return (access.flags & Access::Writes ? 0b1111 : 0b1010) &
         (access.flags & Access::AcrossBlocks ? 0b0011 : 0b1111);
}

template <typename T>
uint32_t Sanitizer::add(List<T> &list, const T &item) {
  if (list.push(item))
    return list.size() - 1;
  finding = Finding::OutOfMemory;
  return 0;
}

Sanitizer::Sanitizer(int64_t cellBits) : cellBits(cellBits) {
  // Number zero means none.
  add(events, {});
  add(links, {});
}

Sanitizer::~Sanitizer() {
  for (const Region &region : regions)
    free(region.cells);
}

void Sanitizer::allow(Buffer buffer) {
  const auto begin = reinterpret_cast<uint64_t>(buffer.begin);
  Region merged{begin, begin + buffer.bytes, nullptr};
  // Buffers that overlap must share their histories.
  for (uint32_t index = 0; index < regions.size();) {
    const Region other = regions[index];
    if (other.begin >= merged.end || merged.begin >= other.end) {
      ++index;
      continue;
    }
    merged = {std::min(merged.begin, other.begin), std::max(merged.end, other.end), nullptr};
    free(other.cells);
    regions[index] = regions[regions.size() - 1];
    regions.pop();
  }
  add(regions, merged);
}

Token Sanitizer::join(Token first, Token second) {
  if (first == 0 || second == 0 || first == second)
    return std::max(first, second);
  const Event &latest = events[events.size() - 1];
  if (!latest.access && latest.parents[0] == first && latest.parents[1] == second)
    return events.size() - 1;
  return add(events, {{first, second}});
}

void Sanitizer::beginAccess(const Block &block, const Access &access, Token token) {
  current = result = add(events, {{token, 0}, &access, {block.id[0], block.id[1], block.id[2]}});
  checkedLink = 0;
}

Sanitizer::Cell *Sanitizer::findCells(uint64_t address, int64_t bit) {
  const uint64_t bytes = (events[current].access->elementBits + 7) / 8;
  for (Region &region : regions) {
    if (address < region.begin || address >= region.end || region.end - address < bytes)
      continue;
    if (!region.cells)
      region.cells =
          static_cast<Cell *>(calloc((region.end - region.begin) * 8 / cellBits + 1, sizeof(Cell)));
    if (region.cells)
      return region.cells + ((address - region.begin) * 8 + bit) / cellBits;
    finding = Finding::OutOfMemory;
    return nullptr;
  }
  finding = Finding::OutOfBounds;
  return nullptr;
}

bool Sanitizer::follows(Token earlier) {
  ++searches;
  pending.clear();
  add(pending, result);
  while (pending.size() != 0) {
    const Token token = pending.pop();
    Event &event = events[token];
    if (token == earlier || event.knownAncestor == earlier) {
      events[result].knownAncestor = earlier;
      return true;
    }
    if (token < earlier || event.lastSearch == searches)
      continue;
    event.lastSearch = searches;
    for (const Token parent : event.parents)
      add(pending, parent);
  }
  return false;
}

bool Sanitizer::conflictsWith(Token earlier) {
  if (earlier == 0 || earlier == current)
    return false;
  const Event &mine = events[current], &other = events[earlier];
  const bool areAtomicInBlock = (mine.access->flags & other.access->flags & Access::Atomic) &&
                                std::ranges::equal(mine.block, other.block);
  if (!(kindOf(*other.access) & rivalKindsOf(*mine.access)) || areAtomicInBlock || follows(earlier))
    return false;
  if (finding == Finding::None)
    finding = Finding::Conflict;
  rival = earlier;
  return true;
}

bool Sanitizer::check(const Cell &cell) {
  if (conflictsWith(cell.write))
    return false;
  const uint32_t rivals = rivalKindsOf(*events[current].access);
  for (uint32_t link = cell.since; link != checkedLink && (links[link].kinds & rivals);
       link = links[link].next)
    if (conflictsWith(links[link].event))
      return false;
  checkedLink = cell.since;
  return true;
}

void Sanitizer::record(Cell &cell) {
  const Access &access = *events[current].access;
  if (access.flags & Access::Writes) {
    // A read-modify-write passes on what was released before it; a store does not.
    const bool releases =
        (access.flags & Access::Releases) && (access.flags & Access::AcrossBlocks);
    cell.released = join(access.flags & Access::Reads ? cell.released : 0, releases ? current : 0);
    if (!(access.flags & Access::Atomic)) {
      cell = {current, 0, 0};
      return;
    }
  }
  if (links[cell.since].event == current)
    return;
  const Link &latest = links[links.size() - 1];
  cell.since = latest.event == current && latest.next == cell.since
                   ? links.size() - 1
                   : add(links, {current, cell.since, links[cell.since].kinds | kindOf(access)});
}

bool Sanitizer::touch(uint64_t address, int64_t bit) {
  faultAddress = address;
  Cell *cells = hasFinding() ? nullptr : findCells(address, bit);
  if (!cells)
    return false;
  const Access &access = *events[current].access;
  for (int64_t index = 0; index < access.elementBits / cellBits; ++index) {
    if ((access.flags & Access::Acquires) && (access.flags & Access::AcrossBlocks))
      result = join(result, cells[index].released);
    if (!check(cells[index]))
      return false;
    record(cells[index]);
  }
  return !hasFinding();
}

tilec_status Sanitizer::describe() {
  if (finding == Finding::OutOfMemory)
    return fail(TILEC_OUT_OF_MEMORY, "the sanitizer ran out of memory");
  const Event &mine = events[current], &other = events[rival];
  const char *what = mine.access->site->text;
  if (finding == Finding::OutOfBounds)
    return fail(TILEC_SANITIZER_FINDING,
                "out of bounds: %s reaches 0x%" PRIx64 ", outside every buffer of the launch", what,
                faultAddress);
  const Site &site = *other.access->site;
  if (std::ranges::equal(mine.block, other.block))
    return fail(TILEC_SANITIZER_FINDING,
                "unordered accesses: no token orders %s after %s of the same element at %s", what,
                site.text, site.position);
  return fail(TILEC_SANITIZER_FINDING,
              "race between blocks: %s meets %s of the same element by block [%d, %d, %d] at %s",
              what, site.text, other.block[0], other.block[1], other.block[2], site.position);
}

void tilec_rt_cpu_allocate(Block *block, const void *begin, int64_t bytes) {
  block->sanitizer->allow({begin, bytes});
}

Token tilec_rt_cpu_join(Block *block, Token first, Token second) {
  return block->sanitizer->join(first, second);
}

void tilec_rt_cpu_begin_access(Block *block, const Access *access, Token token) {
  block->sanitizer->beginAccess(*block, *access, token);
}

int32_t tilec_rt_cpu_touch(Block *block, uint64_t address, int64_t bit) {
  return block->sanitizer->touch(address, bit);
}

Token tilec_rt_cpu_end_access(Block *block) { return block->sanitizer->endAccess(); }

} // namespace tilec::runtime
