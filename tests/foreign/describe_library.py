"""Writes the two Tile IR files that tileiras packs with library.cu: INTERFACE IMPLEMENTATIONS."""

import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

WIDTH = 128
IN, OUT, INOUT = 0, 1, 2

# Tile IR's tags for types, then for attributes.
I32, F32, POINTER, TILE, FUNCTION = 3, 7, 12, 13, 16
FRAGMENT, DATATYPE, STRING, INDEX, NONE = 0xD2, 0xD3, 0xD5, 0xD6, 0xD7
ARRAY, DICTIONARY, INTEGER, TUPLE, LAYOUT = 6, 10, 0xD1, 0xD8, 0xD9
ELEMENT_TYPE, ACCESS, PARAMETER, TEXT = 0xDB, 0xDF, 0xE2, 0xE4


@dataclass
class Operand:
    access: int
    element: int  # POINTER is to f32
    is_scalar: bool = False


@dataclass
class Function:
    name: str
    operands: list[Operand]
    parameters: dict[str, int]
    # Each device function, with the constants for which it is chosen.
    implementations: dict[str, list[int | str]]


X = Operand(INOUT, F32)
LIBRARY = [
    Function("scale", [X, Operand(IN, F32, is_scalar=True)], {}, {"scale_element": []}),
    Function("power", [X], {"N": INDEX}, {"square_element": [2], "cube_element": [3]}),
    Function(
        "round_to_half",
        [X],
        {"direction": STRING, "E": DATATYPE},
        {"half_ceiling": ["up", F32], "half_floor": ["down", F32]},
    ),
    Function("frexp", [X, Operand(OUT, I32)], {}, {"take_exponent": []}),
    Function(
        "swap",
        [X, Operand(IN, I32), Operand(IN, POINTER, is_scalar=True)],
        {},
        {"swap_element": []},
    ),
]


def varints(*numbers: int) -> bytes:
    out = bytearray()
    for number in numbers:
        while number > 0x7F:
            out.append(number & 0x7F | 0x80)
            number >>= 7
        out.append(number)
    return bytes(out)


def counted(items: Sequence[bytes]) -> bytes:
    return varints(len(items)) + b"".join(items)


def aligned(data: bytes, alignment: int) -> bytes:
    return data + b"\xcb" * (-len(data) % alignment)


def integer(number: int) -> bytes:
    return varints(INTEGER, number << 1 ^ number >> 63)


def shape(*extents: int) -> bytes:
    return counted([struct.pack("<q", extent) for extent in extents])


def layout(extents: list[int], strides: list[int]) -> bytes:
    halves = (counted([integer(number) for number in half]) for half in (extents, strides))
    return varints(LAYOUT) + b"".join(halves)


class Table(list[bytes]):
    def number(self, item: bytes) -> bytes:
        if item not in self:
            self.append(item)
        return varints(self.index(item))

    def encode(self) -> bytes:
        offsets = [sum(map(len, self[:index])) for index in range(len(self))]
        header = aligned(varints(len(self)), 4) + struct.pack(f"<{len(self)}I", *offsets)
        return header + b"".join(self)


class Module:
    def __init__(self) -> None:
        self.strings, self.types = Table(), Table()
        self.functions: list[bytes] = []

    def string(self, text: str) -> bytes:
        return self.strings.number(text.encode())

    def type(self, tag: int, *fields: bytes) -> bytes:
        if tag == POINTER:
            fields = (varints(0), self.type(F32))
        return self.types.number(varints(tag) + b"".join(fields))

    def tile(self, operand: Operand) -> bytes:
        return self.type(TILE, self.type(operand.element), shape(*[WIDTH][operand.is_scalar :]))

    def fragment(self, operand: Operand) -> bytes:
        """One element in registers. Each of WIDTH calls, by one thread, has the next element."""
        extents = varints(TUPLE) + counted([integer(1)]) + shape(1)
        spread = layout([WIDTH, 1, 1], [0 if operand.is_scalar else 1, 0, 0])
        element, local, alignment = self.type(operand.element), varints(0), integer(1)
        return self.type(FRAGMENT, extents, element, local, layout([1], [1]), spread, alignment)

    def accesses(self, function: Function) -> bytes:
        key = varints(DICTIONARY, 1) + self.string("cuda_tile.preview$access")
        return counted([key + varints(ACCESS, operand.access) for operand in function.operands])

    def parameter(self, name: str, kind: int) -> bytes:
        return varints(PARAMETER) + self.string(name) + self.type(kind)

    def constant(self, kind: int, value: int | str) -> bytes:
        if isinstance(value, str):
            return varints(TEXT) + self.string(value)
        return integer(value) if kind == INDEX else varints(ELEMENT_TYPE) + self.type(value)

    def declare(self, function: Function) -> None:
        inputs = [self.tile(operand) for operand in function.operands]
        results = [self.tile(operand) for operand in function.operands if operand.access != IN]
        parameters = [self.parameter(*each) for each in function.parameters.items()]
        private, no_location, no_body = 1, 0, 0
        fields = [
            self.string(function.name),
            self.type(FUNCTION, counted(inputs), counted(results)),
            varints(private, no_location, ARRAY) + self.accesses(function),
            varints(no_body, ARRAY) + counted(parameters),
        ]
        self.functions.append(b"".join(fields))

    def implement(self, function: Function, symbol: str, constants: list[int | str]) -> None:
        fragments = [self.fragment(operand) for operand in function.operands]
        signature = self.type(FUNCTION, counted(fragments), counted([]))
        arguments = zip(function.parameters.values(), constants, strict=True)
        private_implementation, no_location, has_three_lists = 5, 0, 0b111
        regions, blocks, no_body = 1, 0, 0
        fields = [
            self.string(symbol) + signature + varints(private_implementation, no_location),
            varints(has_three_lists) + self.string(symbol) + self.string(function.name),
            counted([self.parameter("?", NONE) for _ in constants]),
            counted([self.constant(*argument) for argument in arguments]),
            signature + self.accesses(function),
            varints(regions, blocks, no_body),
        ]
        self.functions.append(b"".join(fields))

    def encode(self) -> bytes:
        out = b"\x7fTileIR\0" + bytes([13, 5, 1, 0])  # version 13.5, with previews
        for section, alignment, contents in [
            (0x82, 8, counted(self.functions)),
            (0x85, 4, self.types.encode()),
            (0x81, 4, self.strings.encode()),
        ]:
            out += bytes([section]) + varints(len(contents), alignment)
            out = aligned(out, alignment) + contents
        return out + b"\0"


if __name__ == "__main__":
    interface, implementations = Module(), Module()
    for function in LIBRARY:
        interface.declare(function)
        for symbol, constants in function.implementations.items():
            implementations.implement(function, symbol, constants)
    for path, module in zip(sys.argv[1:], [interface, implementations], strict=True):
        Path(path).write_bytes(module.encode())
