"""Writes random scalar programs that rustc and tilec both accept, and that never panic.

A program takes four `u64`s. It mixes the values that it computes, in order, into a hash.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "i32", "u32", "i64", "u64", "usize"]
FLOATS = ["f32", "f64"]
NUMBERS = INTEGERS + FLOATS
SCALARS = [*NUMBERS, "bool", "bool"]
# The types that are always made of the same parts: how to reach each part, and its type.
PARTS = {
    "(i32, u8)": [(".0", "i32"), (".1", "u8")],
    "(i64, bool)": [(".0", "i64"), (".1", "bool")],
    "(f32, Option<i8>)": [(".0", "f32"), (".1", "Option<i8>")],
    "Pair": [(".a", "i32"), (".b", "u8"), (".c", "(i64, bool)")],
}
ARRAYS = {"[i32; 3]": ("i32", 3), "[(i32, u8); 2]": ("(i32, u8)", 2), "[Step; 2]": ("Step", 2)}
OPTIONS = {"Option<i8>": "i8", "Option<(i32, u8)>": "(i32, u8)"}
COMPOUNDS = [*PARTS, *ARRAYS, *OPTIONS, "Step", "Level"]


def limits(type_: str) -> tuple[int, int]:
    bits = 64 if type_ == "usize" else int(type_[1:])
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if type_[0] == "i" else (0, (1 << bits) - 1)


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    mutable: bool = False


@dataclass(frozen=True)
class Target:
    """Where a jump may go, as `break 'a` or `return`, and the type of the value that it takes."""

    jump: str
    type: str | None = None


@dataclass
class Scope:
    hash: str | None  # the place of the hash, where it may be changed
    variables: list[Variable] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    closures: list[tuple[str, str, str]] = field(default_factory=list)  # name, parameter, result


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"p{seed}"
        self.names = 0
        self.fuel = 0  # bounds the size of a function
        self.scope = Scope(None)
        self.helpers: list[tuple[str, str, str, str]] = []  # name, parameter, `&mut` one, result

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def one_of(self, *makers: Callable[[], str | None]) -> str:
        """A maker gives None if it does not apply here."""
        while (made := self.random.choice(makers)()) is None:
            pass
        return made

    def any_type(self) -> str:
        return self.pick(*(SCALARS if self.chance(0.6) else COMPOUNDS))

    def fresh(self, prefix: str = "v") -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def declare(self, type_: str, mutable: bool = False) -> str:
        self.scope.variables.append(Variable(self.fresh(), type_, mutable))
        return self.scope.variables[-1].name

    @contextmanager
    def nested(self, *targets: Target, frozen: bool = False) -> Iterator[Scope]:
        """A block's scope. Code in a frozen one changes nothing outside it."""
        outer = self.scope
        self.scope = Scope(
            None if frozen else outer.hash,
            [replace(each, mutable=each.mutable and not frozen) for each in outer.variables],
            [*outer.targets, *targets],
            list(outer.closures),
        )
        yield self.scope
        self.scope = outer

    def literal(self, type_: str) -> str:
        if type_ == "bool":
            return self.pick("true", "false")
        if type_ in FLOATS:
            if self.chance(0.2):
                return f"{type_}::{self.pick('NAN', 'INFINITY', 'NEG_INFINITY', 'MAX', 'MIN')}"
            digits = self.pick("0.0", "0.1", "1.0", "2.5", "255.9", "1e-5", "3e9", "1e19", "1e-40")
            return f"({self.pick('', '-')}{digits}{type_})"
        low, high = limits(type_)
        small = self.random.randint(max(low, -9), 9)
        edges = [low, high, high - 2, self.random.randint(low, high)]
        return f"({small if self.chance(0.6) else self.random.choice(edges)}{type_})"

    def place(self, type_: str, mutable: bool = False) -> str | None:
        """A variable or a part of one. `#` stands for an index until one place is chosen."""

        def within(name: str, whole: str) -> Iterator[str]:
            if whole == type_:
                yield name
            for access, part in PARTS.get(whole, []):
                yield from within(name + access, part)
            if whole in ARRAYS:
                yield from within(f"{name}#{ARRAYS[whole][1]}#", ARRAYS[whole][0])

        usable = [each for each in self.scope.variables if each.mutable or not mutable]
        places = [place for each in usable for place in within(each.name, each.type)]
        if not places:
            return None
        array, *indexed = self.pick(*places).split("#")
        if not indexed:
            return array
        length, rest = indexed
        if self.chance(0.3):
            return f"{array}[{self.random.randrange(int(length))}]{rest}"
        index = f"{self.value(self.pick(*INTEGERS))} as usize % {length}"
        owner = next(each for each in usable if each.name == array)
        if owner.mutable and self.fuel > 0 and self.chance(0.2):
            self.fuel -= 1
            index = f"{{ {array} = {self.construct(owner.type)}; {index} }}"
        return f"{array}[{index}]{rest}"

    def value(self, type_: str) -> str:
        """An expression that can be an operand, and that no operator can borrow a variable from."""
        self.fuel -= 1
        if self.fuel < 0 or self.chance(0.35):
            return self.leaf(type_)
        if self.chance(0.3):
            return f"({self.control(type_)})"
        if type_ in COMPOUNDS:
            return self.construct(type_)
        return f"({self.condition() if type_ == 'bool' else self.arithmetic(type_)})"

    def leaf(self, type_: str) -> str:
        if self.chance(0.8) and (place := self.place(type_)):
            return f"({{ {place} }})" if type_ in COMPOUNDS else place
        if type_ in COMPOUNDS:
            return self.construct(type_)
        if self.chance(0.4):
            return self.literal(type_)
        source = self.pick(*(each.name for each in self.scope.variables if each.type in NUMBERS))
        return f"({source} as i8 > 2)" if type_ == "bool" else f"({source} as {type_})"

    def construct(self, type_: str) -> str:
        if type_ == "Pair":
            fields = self.random.sample(PARTS[type_], self.random.choice([1, 3, 3]))
            written = ", ".join(f"{name[1:]}: {self.value(part)}" for name, part in fields)
            return f"(Pair {{ {written}{'' if fields[1:] else ', ..' + self.value(type_)} }})"
        if type_ in PARTS:
            return f"({', '.join(self.value(part) for _, part in PARTS[type_])})"
        if type_ in ARRAYS:
            element, length = ARRAYS[type_]
            if self.chance(0.3):
                return f"[{self.value(element)}; {length}]"
            return f"[{', '.join(self.value(element) for _ in range(length))}]"
        if type_ in OPTIONS:
            inner = OPTIONS[type_]
            return f"None::<{inner}>" if self.chance(0.3) else f"Some({self.value(inner)})"
        if type_ == "Level":
            return "Level::" + self.pick("Low", "Middle", "High")
        return self.one_of(
            lambda: "Step::Stop",
            lambda: f"Step::Go({self.value('i32')})",
            lambda: f"(Step::Turn {{ by: {self.value('u16')}, then: {self.value('Option<i8>')} }})",
        )

    def operation(self, type_: str) -> tuple[str, str]:
        """An operator, and a right operand with which it cannot panic."""
        if type_ == "bool":
            return self.pick("&", "|", "^"), self.value(type_)
        if type_ in FLOATS:
            return self.pick(*"+-*/%"), self.value(type_)
        operator = self.pick(*"++--**/%&|^", "<<", ">>")
        if operator in "/%":
            sign = self.pick("", "-") if type_[0] == "i" else ""
            return operator, f"{sign}(({self.value(type_)} & 63) + 2)"
        return operator, self.value(self.pick(*INTEGERS) if operator[1:] else type_)

    def arithmetic(self, type_: str) -> str:
        is_float = type_ in FLOATS

        def binary() -> str:
            return " ".join([self.value(type_), *self.operation(type_)])

        def guarded_division() -> str | None:
            divisor = self.fresh()
            return (
                f"{{ let {divisor} = {self.value(type_)}; if {divisor} > 0 "
                f"{{ {self.value(type_)} {self.pick(*'/%')} {divisor} }} else {{ 1{type_} }} }}"
            )

        def scored() -> str:
            return f"best({self.value('Pair')}, &{self.value('Step')}) as {type_}"

        def bumped() -> str | None:
            amount = self.fresh()
            if not (place := self.place(self.pick("Pair", "Step"), mutable=True)):
                return None
            return f"{{ let {amount} = {self.value('i32')}; {place}.bump({amount}) as {type_} }}"

        def extreme() -> str | None:
            # Rust leaves open which zero the larger of two zeros is.
            call = f"{self.value(type_)}.{self.pick('min', 'max')}({self.value(type_)})"
            return call + " + 0.0" if is_float else call

        sources = NUMBERS if is_float else [*SCALARS, "Level"]
        return self.one_of(
            *[binary] * 5,
            *[lambda: f"{self.value(self.pick(*sources))} as {type_}"] * 2,
            lambda: None if type_[0] == "u" else "-" + self.value(type_),
            lambda: self.value(type_) + ".abs()" if is_float else "!" + self.value(type_),
            lambda: None if is_float else guarded_division(),
            lambda: self.one_of(scored, bumped, extreme),
        )

    def condition(self) -> str:
        def comparison() -> str:
            type_ = self.any_type()
            operator = self.pick("==", "!=", "<", "<=", ">", ">=")
            return f"{self.value(type_)} {operator} {self.value(type_)}"

        def logic() -> str:
            return f"{self.value('bool')} {self.pick('&&', '||', '&', '^')} {self.traced('bool')}"

        return self.one_of(comparison, comparison, logic, lambda: "!" + self.value("bool"))

    def digest(self, name: str, type_: str) -> str:
        """A `u64` that depends on all of a value, but on no NaN's bits."""
        if type_ in FLOATS:
            return f"(({name} * 1024.0) as i64 as u64 + ({name} != {name}) as u64)"
        if type_ in PARTS or type_ in ARRAYS:
            element, length = ARRAYS.get(type_, ("", 0))
            parts = PARTS.get(type_, [(f"[{i}]", element) for i in range(length)])
            digests = [self.digest(name + access, part) for access, part in parts]
            return f"({' + '.join(f'{each} * {2 * i + 3}' for i, each in enumerate(digests))})"
        if type_ in OPTIONS:
            return f"{name}.map(|it| {self.digest('it', OPTIONS[type_])}).unwrap_or(77)"
        return f"({name}.score() as u64)" if type_ == "Step" else f"({name} as u64)"

    def trace(self, name: str, type_: str) -> str:
        hash_ = self.scope.hash
        return f"{hash_} = mix({hash_}, {self.digest(name, type_)});" if hash_ else ""

    def traced(self, type_: str) -> str:
        name = self.fresh()
        return f"({{ let {name} = {self.value(type_)}; {self.trace(name, type_)} {name} }})"

    def control(self, type_: str) -> str:
        return self.one_of(
            lambda: self.traced(type_),
            lambda: self.block(type_),
            lambda: self.branch(type_),
            lambda: self.branch(type_),
            lambda: self.match(type_),
            lambda: self.labelled(type_),
            lambda: self.loop(type_),
            lambda: self.closure_call(type_),
            lambda: self.helper_call(type_),
        )

    def block(self, type_: str | None, count: int | None = None, may_jump: bool = False) -> str:
        with self.nested() as scope:
            known = len(scope.variables)
            if count is None:
                count = self.random.randint(0, 1) + (type_ is None) if self.fuel > 0 else 0
            lines = [self.statement() for _ in range(count)]
            lines += [self.trace(each.name, each.type) for each in scope.variables[known:]]
            if may_jump and scope.targets and self.chance(0.3):
                lines.append(self.jump() + self.pick(";", ""))
            elif type_:
                lines.append(self.value(type_))
        return "{\n" + "\n".join(lines) + "\n}"

    def jump(self) -> str:
        target = self.random.choice(self.scope.targets)
        return f"{target.jump} {self.value(target.type)}" if target.type else target.jump

    def branch(self, type_: str | None) -> str:
        subject = self.any_type() if self.chance(0.25) else None
        test = self.value(subject or "bool")
        with self.nested():
            test = f"let {self.pattern(subject)} = {test}" if subject else test
            first = self.block(type_, may_jump=True)
        if not type_ and self.chance(0.5):
            return f"if {test} {first}"
        second = self.branch(type_) if self.chance(0.2) else self.block(type_)
        return f"if {test} {first} else {second}"

    def pattern(self, type_: str, is_part: bool = False) -> str:
        if type_ in FLOATS or (is_part and self.chance(0.6)):
            return self.declare(type_) if self.chance(0.8) else "_"
        if type_ == "bool":
            return self.literal(type_)
        if type_ in INTEGERS:
            low = self.random.randint(max(limits(type_)[0], -100), 20)
            span = f"{low}{self.pick('..=', '..')}{low + self.random.randint(1, 100)}"
            return self.one_of(
                lambda: self.pick(span, f"({low}..)", f"({low} | 1 | 2)", f"(..={low})"),
                lambda: f"{self.declare(type_)} @ ({span})",
            )
        if type_ == "Pair":
            return f"Pair {{ b: {self.pattern('u8', True)}, a: {self.pattern('i32', True)}, .. }}"
        if type_ in PARTS:
            return f"({', '.join(self.pattern(part, True) for _, part in PARTS[type_])})"
        if type_ in ARRAYS:
            return self.pick("[%s, ..]", "[.., %s]") % self.pattern(ARRAYS[type_][0], True)
        if type_ in OPTIONS:
            return "None" if self.chance(0.2) else f"Some({self.pattern(OPTIONS[type_], True)})"
        if type_ == "Level":
            return self.pick("Level::Low", "(Level::Middle | Level::High)")
        return self.one_of(
            lambda: self.pick("Step::Stop", "(Step::Stop | Step::Go(..))"),
            lambda: f"Step::Go({self.pattern('i32', True)})",
            lambda: f"Step::Turn {{ then: {self.pattern('Option<i8>', True)}, .. }}",
        )

    def match(self, type_: str | None) -> str:
        subject = self.any_type()
        lines = [f"match ({{ {self.value(subject)} }}) {{"]
        for _ in range(self.random.randint(1, 3)):
            with self.nested():
                pattern = self.pattern(subject)
                guard = f" if {self.value('bool')}" if self.chance(0.3) else ""
                lines.append(f"{pattern}{guard} => {self.block(type_, may_jump=True)}")
        return "\n".join([*lines, f"_ => {self.block(type_)}", "}"])

    def hide_plain_jumps(self) -> None:
        """In a labelled block or a loop's condition, `break` and `continue` need a label."""
        self.scope.targets = [t for t in self.scope.targets if t.jump not in ("break", "continue")]

    def labelled(self, type_: str | None) -> str:
        label = self.fresh("'b")
        with self.nested(Target(f"break {label}", type_)):
            self.hide_plain_jumps()
            return f"{label}: {self.block(type_, 2)}"

    def loop_body(self, label: str, type_: str | None = None) -> str:
        with self.nested() as scope:
            self.hide_plain_jumps()
            for suffix in ("", " " + label):
                scope.targets += [Target("break" + suffix, type_), Target("continue" + suffix)]
            return self.block(None, self.random.randint(1, 3))

    def loop(self, type_: str | None) -> str:
        label = self.fresh("'l")
        with self.nested():
            turn = self.declare("i32")
            limit = self.random.randint(1, 4)
            self.hide_plain_jumps()
            if type_ or self.chance(0.3):
                last = self.value(type_) if type_ else ""
                head = f"loop {{ {turn} += 1; if {turn} > {limit} {{ break {label} {last} }}"
            else:
                goes_on = f"{turn} < {limit} && {self.value('bool')}"
                if self.chance(0.3):
                    goes_on = f"let Some(_) = if {goes_on} {{ Some({turn}) }} else {{ None }}"
                head = f"while {goes_on} {{ {turn} += 1;"
            return f"{{ let mut {turn} = 0i32; {label}: {head} {self.loop_body(label, type_)} }} }}"

    def for_loop(self) -> str:
        label, start, type_ = self.fresh("'f"), self.fresh(), self.pick(*INTEGERS)
        is_constant = self.chance(0.25)
        first = self.literal(type_) if is_constant else self.value(type_)
        # An end that wraps gives an empty range.
        length = str(self.random.randint(0, 4)) if is_constant else f"({self.value(type_)} & 7)"
        items = f"({start}{self.pick('..', '..', '..=')}{start} + {length})"
        if type_[1:] == "8" and not is_constant and self.chance(0.4):
            items = f"({start}{self.pick('..', '..=')}{self.value(type_)})"
            items += f".step_by({self.random.randint(40, 300)})"
        for _ in range(self.random.choice([0, 0, 1, 1, 2, 3])):
            step = self.pick("1", "2", "3", "300")
            if not is_constant and self.chance(0.3):
                step = f"{self.value('usize')} % 3 + 1"
            items += self.pick(".rev()", f".step_by({step})")
        # Rust can reverse a stepped range only if its length surely fits a `usize`.
        if type_[1:] == "64" or ("..=" in items and type_[1:] not in ("8", "16")):
            before, *stepped = items.split(".step_by", 1)
            items = before + "".join(".step_by" + each.replace(".rev()", "") for each in stepped)
        if not is_constant and self.chance(0.1):
            items = self.value(array := self.pick(*ARRAYS))
            item_type = ARRAYS[array][0]
        else:
            item_type = type_
        unroll = self.pick("", "", "", "#[unroll] " if is_constant else "#[unroll(2)] ")
        with self.nested():
            item = self.declare(item_type)
            body = f"{{ {self.trace(item, item_type)} {self.loop_body(label)} }}"
        return f"let {start} = {first}; {unroll}{label}: for {item} in {items} {body}"

    def closure(self, parameter: str, result: str, frozen: bool) -> str:
        with self.nested(frozen=frozen) as scope:
            scope.targets = [Target("return", result)]
            return f"|{self.declare(parameter)}: {parameter}| -> {result} {self.block(result)}"

    def closure_call(self, type_: str) -> str:
        for name, parameter, result in self.scope.closures:
            if result == type_:
                return f"{name}({self.value(parameter)})"
        if self.chance(0.6):
            arguments = f"{self.value('u8')}, {self.value(type_)}"
            return f"repeat({arguments}, {self.closure(type_, type_, frozen=False)})"
        parameter = self.any_type()
        return f"apply({self.value(parameter)}, {self.closure(parameter, type_, frozen=True)})"

    def helper_call(self, type_: str | None) -> str | None:
        for name, parameter, changed, result in self.helpers:
            if type_ in (result, None) and self.scope.hash:
                argument = self.value(parameter)
                place = self.place(changed, mutable=True) or f"{{ {self.value(changed)} }}"
                return f"{name}({argument}, &mut {place}, &mut {self.scope.hash}, x)"
        return None

    def assignment(self) -> str | None:
        changeable = [each.type for each in self.scope.variables if each.mutable]
        type_ = self.pick(*changeable, "i32", "u8", "bool")
        if not (place := self.place(type_, mutable=True)):
            return None
        if type_ in SCALARS and self.chance(0.6):
            return "{} {}= {};".format(place, *self.operation(type_))
        if self.chance(0.15):
            name = self.fresh()
            swapped = f"swap(&mut {name}, &mut {place}); {self.trace(name, type_)}"
            return f"let mut {name} = {self.value(type_)}; {swapped}"
        return f"{place} = {self.value(type_)};"

    def borrow(self) -> str | None:
        """Changes a variable through a `&mut` reference, or through those that a pattern binds."""
        changeable = [each for each in self.scope.variables if each.mutable]
        if not changeable:
            return None
        lender = self.random.choice(changeable)
        with self.nested() as scope:
            others = [each for each in scope.variables if each != lender]
            scope.variables = []
            pattern = self.pattern(lender.type, is_part=True)
            if "@" in pattern:
                return None
            lent = [Variable(f"(*{each.name})", each.type, True) for each in scope.variables]
            scope.variables = others + lent
            return f"if let {pattern} = &mut {lender.name} {self.block(None, 2)}"

    def changing_closure(self) -> str:
        """Calls, in a loop, a closure that borrows what it changes."""
        name, type_ = self.fresh("c"), self.any_type()
        value = self.value(type_)
        calls = f"for _ in 0..x % 3 {{ it = {name}(it); }} it = {name}(it);"
        closure = self.closure(type_, type_, frozen=False)
        made = f"{{ let mut it = {value}; let mut {name} = {closure}; {calls} it }}"
        return f"let {self.declare(type_)} = {made};"

    def let(self) -> str:
        type_ = self.any_type()
        if self.chance(0.1):
            name, parameter = self.fresh("c"), self.any_type()
            # Only a closure that holds no reference can be copied, and outlive changes.
            with self.nested() as scope:
                scope.variables = [each for each in scope.variables if each.name[0] != "("]
                closure = self.closure(parameter, type_, frozen=True)
            self.scope.closures.append((name, parameter, type_))
            return f"let {name} = move {closure};"
        value = self.value(type_)
        if self.scope.targets and self.chance(0.1):
            otherwise = self.jump()
            return f"let {self.pattern(type_)} = {value} else {{ {otherwise} }};"
        name = self.declare(type_, mutable=True)
        if self.chance(0.1):
            return f"let mut {name}; {name} = {value};"
        return f"let mut {name}{self.pick('', ': ' + type_)} = {value};"

    def statement(self) -> str:
        self.fuel -= 1
        if self.fuel < 0:
            return self.one_of(self.assignment, self.let)

        def early_exit() -> str | None:
            return f"if {self.value('bool')} {{ {self.jump()}; }}" if self.scope.targets else None

        def call() -> str | None:
            made = self.helper_call(None)
            result = self.helpers[0][3] if made else ""
            return made and f"let {self.declare(result)} = {made};"

        return self.one_of(
            *[self.assignment, self.let, early_exit, self.for_loop] * 2,
            lambda: self.branch(None),
            lambda: self.one_of(lambda: self.match(None), lambda: self.labelled(None)),
            lambda: self.loop(None),
            call,
            self.borrow,
            lambda: self.changing_closure() if self.chance(0.5) else None,
        )

    def helper(self) -> str:
        name = f"{self.name}_{len(self.helpers)}"
        parameter, changed, result = self.any_type(), self.any_type(), self.any_type()
        variables = [Variable("a", parameter, True), Variable("(*b)", changed, True)]
        self.scope = Scope("*hash", [*variables, Variable("x", "u64")], [Target("return", result)])
        self.fuel = 10
        body = self.block(result, 2)
        self.helpers.insert(0, (name, parameter, changed, result))
        signature = f"mut a: {parameter}, b: &mut {changed}, hash: &mut u64, x: u64"
        return f"fn {name}({signature}) -> {result} {body}"

    def program(self) -> str:
        """Defines `p<seed>(x, y, z, w) -> u64`."""
        helpers = [self.helper() for _ in range(self.random.randint(0, 2))]
        self.scope = Scope("*hash", [Variable(name, "u64") for name in "xyzw"])
        lines = []
        for source in "yzw":
            type_ = self.pick(*NUMBERS)
            lines.append(f"let mut {self.declare(type_, True)} = {source} as i64 as {type_};")
        self.fuel = 3
        lines.append(self.let())
        # A `return` here would hide what the variables hold at the end.
        self.fuel = self.random.choice([20, 30, 60])
        lines.append(self.labelled(None))
        lines += [self.statement() for _ in range(2)]
        lines += [self.trace(each.name, each.type) for each in self.scope.variables[4:]]
        # With constant arguments, a `const fn` is run to its end at compile time.
        keyword = self.pick("fn", "fn", "const fn")
        head = f"{keyword} {self.name}(x: u64, y: u64, z: u64, w: u64) -> u64 {{"
        return "\n".join([*helpers, head, "let hash = &mut 0u64;", *lines, "*hash\n}\n"])
