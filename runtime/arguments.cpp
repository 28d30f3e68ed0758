// The checks on tensors and pointers that are the same for every kernel.
#include "runtime/element_types.h"
#include "runtime/failure.h"
#include "runtime/launcher.h"
#include "runtime/overlap.h"

#include <alloca.h>
#include <cinttypes>

namespace tilec::runtime {
namespace {

constexpr int64_t addressLimit = int64_t{1} << 62;

void explainList(const char *label, const int64_t *numbers, int64_t count) {
  explain("%s [", label);
  for (int64_t index = 0; index < count; ++index)
    explain("%s%" PRId64, index == 0 ? "" : ", ", numbers[index]);
  explain("]");
}

void explainLayout(const Parameter &parameter, const Layout &view) {
  explain("; `%s` is at 0x%" PRIx64, parameter.name, view.begin);
  explainList(" with extents", view.extents, view.rank);
  explainList(" and strides", view.strides, view.rank);
}

tilec_status checkAlignment(const Parameter &parameter, int64_t address) {
  const ElementType &element = *findElementType(parameter.type);
  if ((address & (element.bytes - 1)) == 0)
    return TILEC_OK;
  return fail(TILEC_MISALIGNED,
              "`%s` is at 0x%" PRIx64 ", but %s elements must be aligned to %" PRId64 " bytes",
              parameter.name, address, element.name, element.bytes);
}

tilec_status checkType(const Parameter &parameter, const tilec_tensor *tensor) {
  if (!tensor)
    return fail(TILEC_NULL_ARGUMENT, "`%s` is null", parameter.name);
  if (tensor->type != parameter.type) {
    const ElementType *given = findElementType(tensor->type);
    return fail(TILEC_WRONG_TYPE, "`%s` must have %s elements, but has %s", parameter.name,
                findElementType(parameter.type)->name, given ? given->name : "no valid type");
  }
  if (tensor->rank != parameter.rank)
    return fail(TILEC_WRONG_RANK, "`%s` must have rank %" PRId64 ", but has rank %d",
                parameter.name, parameter.rank, tensor->rank);
  if (tensor->rank > 0 && !tensor->extents)
    return fail(TILEC_NULL_ARGUMENT, "the extents of `%s` are null", parameter.name);
  return TILEC_OK;
}

/// A stride for an axis that is never stepped along, chosen to suit the fast variants: as if dense,
/// but in whole 16-byte units and within 32 bits.
int64_t idleStride(int64_t denseStride, int64_t elementBytes) {
  const int64_t unit = 16 / elementBytes;
  const bool fits = denseStride > 0 && denseStride <= INT32_MAX - unit;
  return fits ? (denseStride + unit - 1) & -unit : unit;
}

/// Copies the strides of a tensor whose extents are in `view`, and finds where it ends.
tilec_status readStrides(const Parameter &parameter, const int64_t *given, bool isEmpty,
                         int64_t *strides, Layout &view) {
  int64_t elements = 1; // from the first to the last, over the axes so far
  for (int64_t axis = view.rank - 1; axis >= 0; --axis) {
    if (isEmpty || view.extents[axis] == 1) {
      strides[axis] = axis == view.rank - 1 ? 1 : idleStride(elements, view.elementBytes);
      continue;
    }
    const int64_t stride = strides[axis] = given ? given[axis] : elements;
    const __int128 reach = static_cast<__int128>(stride) * (view.extents[axis] - 1) + elements;
    if (stride < 0 || reach * view.elementBytes > addressLimit - view.begin)
      return fail(TILEC_BAD_STRIDE, "%s.strides[%" PRId64 "] is %" PRId64 ", which %s",
                  parameter.name, axis, stride,
                  stride < 0 ? "is negative" : "reaches past the end of memory");
    elements = static_cast<int64_t>(reach);
  }
  view.end = view.begin + (isEmpty ? 0 : elements * view.elementBytes);
  return TILEC_OK;
}

tilec_status readTensor(const Parameter &parameter, int64_t *slots, Layout &view) {
  const auto *tensor = detail::bitCast<const tilec_tensor *>(slots[0]);
  if (tilec_status status = checkType(parameter, tensor))
    return status;
  int64_t *extents = slots + 1;
  int64_t *strides = extents + parameter.rank;
  bool isEmpty = false;
  for (int64_t axis = 0; axis < parameter.rank; ++axis) {
    const int64_t extent = extents[axis] = tensor->extents[axis];
    if (extent < 0 || extent > INT32_MAX)
      return fail(TILEC_BAD_EXTENT,
                  "%s.shape[%" PRId64 "] is %" PRId64 ", but an extent must be from 0 to %d",
                  parameter.name, axis, extent, INT32_MAX);
    isEmpty |= extent == 0;
  }
  const int64_t address = slots[0] = reinterpret_cast<intptr_t>(tensor->data);
  if (address == 0 && !isEmpty)
    return fail(TILEC_NULL_ARGUMENT, "the data of `%s` is null", parameter.name);
  if (address < 0 || address >= addressLimit)
    return fail(TILEC_BAD_STRIDE, "`%s` is at 0x%" PRIx64 ", past the end of memory",
                parameter.name, address);
  if (tilec_status status = checkAlignment(parameter, address))
    return status;
  view = {address,        address, findElementType(parameter.type)->bytes,
          parameter.rank, extents, strides};
  return readStrides(parameter, tensor->strides, isEmpty, strides, view);
}

/// Tests parameter `index` against itself and those before it.
tilec_status checkOverlap(const Parameter *parameters, const Layout *views, int64_t index) {
  const Parameter &parameter = parameters[index];
  const Layout &view = views[index];
  if (view.begin == view.end)
    return TILEC_OK;
  if (parameter.isMutable && mayOverlapItself(view)) {
    fail(TILEC_OVERLAP, "`%s` is mutable, so its axes must not overlap or interleave",
         parameter.name);
    explainLayout(parameter, view);
    return TILEC_OVERLAP;
  }
  for (int64_t before = 0; before < index; ++before) {
    const Parameter &other = parameters[before];
    if (!(parameter.isMutable || other.isMutable) || views[before].begin == views[before].end ||
        !mayOverlap(views[before], view))
      continue;
    fail(TILEC_OVERLAP, "`%s` is mutable, so it must not overlap `%s`",
         (other.isMutable ? other : parameter).name, (other.isMutable ? parameter : other).name);
    explainLayout(other, views[before]);
    explainLayout(parameter, view);
    return TILEC_OVERLAP;
  }
  return TILEC_OK;
}

} // namespace

tilec_status tilec_rt_read_arguments(const Signature *signature, int64_t *values) {
  auto *views = static_cast<Layout *>(alloca(signature->parameterCount * sizeof(Layout)));
  for (int64_t index = 0; index < signature->parameterCount; ++index) {
    const Parameter &parameter = signature->parameters[index];
    views[index] = {};
    tilec_status status = parameter.rank == Parameter::pointer
                              ? checkAlignment(parameter, values[parameter.slot])
                              : readTensor(parameter, values + parameter.slot, views[index]);
    if (status == TILEC_OK)
      status = checkOverlap(signature->parameters, views, index);
    if (status != TILEC_OK)
      return locate(status, signature->name, parameter.position);
  }
  return TILEC_OK;
}

} // namespace tilec::runtime
