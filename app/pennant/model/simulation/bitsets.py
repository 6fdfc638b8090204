"""Operations on bitsets: integers with one bit per team index."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from pennant.model.jit import subroutine


def to_bitset(indexes: Iterable[int]) -> int:
    """Return the bitset that contains `indexes`, which must be distinct."""
    return sum(1 << index for index in indexes)


def list_members(bitset: int) -> list[int]:
    """Return the indexes in `bitset`, in ascending order."""
    return [index for index in range(bitset.bit_length()) if bitset >> index & 1]


@subroutine
def has_member(bitset: int, index: int) -> bool:
    """Return whether `bitset` contains `index`."""
    return bitset >> index & 1 == 1


@intrinsic  # type: ignore[untyped-decorator]
def _count_trailing_zeros(_typing_context: Any, integer_type: Any) -> Any:
    """Compile to LLVM's `cttz`, which vectorizes where a loop over the bits would not."""

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return integer_type(integer_type), generate_code


@intrinsic  # type: ignore[untyped-decorator]
def _count_ones(_typing_context: Any, integer_type: Any) -> Any:
    """Compile to LLVM's `ctpop`, the population count."""

    def generate_code(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return integer_type(integer_type), generate_code


@subroutine
def get_first_member(bitset: int) -> int:
    """Return the lowest index in `bitset`, which must not be empty."""
    return int(_count_trailing_zeros(bitset))


@subroutine
def has_multiple_members(bitset: int) -> bool:
    """Return whether `bitset` has more than one member."""
    return bitset & (bitset - 1) != 0


@subroutine
def count_members(bitset: int) -> int:
    """Return the number of set bits in `bitset`."""
    return int(np.int64(_count_ones(bitset)))
