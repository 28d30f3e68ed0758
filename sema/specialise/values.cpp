// Making values, taking them apart, and keeping them in cells.
#include "sema/specialise/evaluator.h"

namespace tilec::sema {

ValueRef Evaluator::undefined(Term type) {
  while (type->is(K::Reference) && !type->value)
    type = type->args[0];
  return make({V::Undefined, type});
}

std::optional<TermList> Evaluator::partTypes(Term type) {
  if (type->is(K::Tuple))
    return TermList(type->args);
  if (type->is(K::Array)) {
    Term length = type->args[1];
    if (length->is(K::Int) && uint64_t(length->value) <= maxArrayLength)
      return TermList(length->value, type->args[0]);
    fail(Diag::LimitExceeded, "the length of `" + str(type) + "`", maxArrayLength);
    return TermList();
  }
  auto *adt = llvm::dyn_cast_if_present<Adt>(type->decl);
  if (!adt || adt->isOpaque)
    return std::nullopt;
  if (!adt->isEnum)
    return program.fieldsOf(type);
  TermList parts{terms.scalar(Scalar::I32)};
  for (const Variant *each : adt->variants)
    parts.push_back(terms.tuple(program.fieldsOf(type, each->index)));
  return parts;
}

ValueList Evaluator::partsOf(ValueRef value) {
  if (!value->is(V::Undefined))
    return ValueList(value->parts);
  return llvm::map_to_vector<4>(partTypes(value->type).value_or(TermList()),
                                [&](Term type) { return undefined(type); });
}

bool Evaluator::isMergeable(Term type) const {
  const LanguageItems &items = program.items;
  return type->is(K::Scalar) || type->is(K::Pointer) ||
         llvm::is_contained<const Decl *>({items.tile, items.pointerTile, items.token}, type->decl);
}

ValueRef Evaluator::fresh(Term type) {
  if (std::optional<TermList> parts = partTypes(type))
    return aggregate(type, llvm::map_to_vector(*parts, [&](Term part) { return fresh(part); }));
  if (type->args.size() >= 2 && !program.isTensor(type))
    if (std::optional<std::string> fault = tileShapeFault(type->args[1]))
      fail(Diag::BadTileShape, str(type->args[1]), *fault);
  return make({V::Runtime, type, kernel.runtimeValueCount++});
}

ValueRef Evaluator::fromTerm(Term term, Term type) {
  if (term->is(K::List) && type->is(K::Array))
    return aggregate(type, llvm::map_to_vector(term->args, [&](Term each) {
                       return fromTerm(each, type->args[0]);
                     }));
  if (!term->is(K::Int) || !type->is(K::Scalar))
    fail(Diag::AlwaysFails, "`" + str(term) + "` overflows or divides by zero");
  else if (Constant value = Constant::ofInteger(type->scalar(), term->value);
           value.toInt64() == term->value)
    return constant(value);
  else
    fail(Diag::LiteralOutOfRange, term->value, str(type));
  return undefined(type);
}

ValueRef Evaluator::variant(Term type, unsigned index, ArrayRef<ValueRef> fields) {
  ValueList parts = partsOf(undefined(type));
  parts[0] = integer(discriminantOf(program, *llvm::cast<Adt>(type->decl)->variants[index]));
  parts[index + 1] = aggregate(parts[index + 1]->type, fields);
  return aggregate(type, parts);
}

Evaluator::Cell Evaluator::allocate(ValueRef value) {
  state.cells.push_back(value);
  serials.push_back(++lastSerial);
  return {uint32_t(state.cells.size() - 1), lastSerial};
}

void Evaluator::truncate(size_t cellCount) {
  state.cells.resize(cellCount);
  serials.resize(cellCount);
}

bool Evaluator::isLive(Cell cell) {
  if (cell.index < serials.size() && serials[cell.index] == cell.serial)
    return true;
  fail(Diag::DanglingReference);
  return false;
}

ValueRef Evaluator::reference(Place place) {
  places.push_back(std::move(place));
  return make({V::Reference, terms.reference(terms.error(), true), places.size() - 1});
}

ValueRef Evaluator::element(ValueRef whole, ValueRef step) {
  if (step->is(V::Constant) && whole->is(V::Aggregate))
    return whole->parts[step->bits];
  ValueList parts = partsOf(whole);
  if (step->is(V::Constant) || parts.empty())
    return step->bits < parts.size() ? parts[step->bits] : undefined(terms.never());
  ValueRef result = parts.pop_back_val();
  for (auto [index, part] : llvm::enumerate(parts))
    result = choose(
        test(BinaryOp::Equal, step, constant(Constant::ofInteger(step->type->scalar(), index))),
        part, result);
  return result;
}

ValueRef Evaluator::replace(ValueRef whole, ArrayRef<ValueRef> path, ValueRef value) {
  if (path.empty())
    return value;
  ValueRef step = path.front();
  ValueList parts = partsOf(whole);
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (step->is(V::Constant) && step->bits != index)
      continue;
    ValueRef changed = replace(part, path.drop_front(), value);
    part = step->is(V::Constant)
               ? changed
               : choose(test(BinaryOp::Equal, step,
                             constant(Constant::ofInteger(step->type->scalar(), index))),
                        changed, part);
  }
  return aggregate(whole->type, parts);
}

ValueRef Evaluator::load(const Place &place) {
  if (!isLive(place.cell))
    return undefined(terms.never());
  ValueRef value = state.cells[place.cell.index];
  for (ValueRef step : place.path)
    value = element(value, step);
  return value;
}

ValueRef Evaluator::loadThrough(ValueRef value) {
  while (value->is(V::Reference))
    value = load(places[value->bits]);
  return value;
}

void Evaluator::store(const Place &place, ValueRef value) {
  if (isLive(place.cell))
    state.cells[place.cell.index] = replace(state.cells[place.cell.index], place.path, value);
}

} // namespace tilec::sema
