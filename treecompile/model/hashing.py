"""The hash by which CatBoost knows a category: the low half of CityHash64 (version 1.0) of its name in UTF-8.

CityHash is by Geoff Pike and Jyrki Alakuijala. templates/c/hash.j2 and templates/python/hash.j2 have it for generated
code.
"""

import struct
from functools import lru_cache

import numpy as np

_MASK = 2**64 - 1
_K0, _K1, _K2, _K3 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F, 0xC949D7C7509E6557
_FOLD = 0x9DDFEA08EB382D69


@lru_cache(maxsize=2**16)
def category_hash(name: str) -> int:
    data = name.encode()
    size = len(data)
    digest = _to_16 if size <= 16 else _to_32 if size <= 32 else _to_64 if size <= 64 else _longer
    return digest(data, size) & 0xFFFFFFFF


@lru_cache(maxsize=2**16)
def name_with_hash(hashed: int) -> str:
    """Some name with this hash, which a model cannot tell from the one that it was trained on.

    The hash of 16 bytes can be solved for the first eight, once the last eight and the unused upper half are chosen.
    About one choice in 3,000 gives printable text.
    """
    ending = b"~unnamed"
    last = _word(ending, 0)
    second, undo = np.uint64(_rotate(last + 16, 16)), np.uint64(pow(_FOLD, -1, 2**64))

    def unmix(words: np.ndarray) -> np.ndarray:
        return (words ^ words >> 47) * undo ^ second

    uppers = np.arange(4096, dtype=np.uint64)
    while True:
        starts = unmix(unmix(((uppers << 32 | hashed) ^ last) * undo)).astype("<u8").view(np.uint8).reshape(-1, 8)
        if (printable := ((starts > 32) & (starts < 127)).all(axis=1)).any():
            return (starts[printable.argmax()].tobytes() + ending).decode()
        uppers += len(uppers)


def _word(data: bytes, start: int, size: int = 8) -> int:
    return int.from_bytes(data[start:][:size] if start < 0 else data[start : start + size], "little")


def _rotate(value: int, bits: int) -> int:
    value &= _MASK
    return (value >> bits | value << (64 - bits)) & _MASK


def _mix(value: int) -> int:
    value &= _MASK
    return value ^ value >> 47


def _fold(first: int, second: int) -> int:
    return _mix((second ^ _mix((first ^ second) * _FOLD)) * _FOLD) * _FOLD


def _to_16(data: bytes, size: int) -> int:
    if size > 8:
        return _fold(_word(data, 0), _rotate(_word(data, -8) + size, size)) ^ _word(data, -8)
    if size >= 4:
        return _fold(size + (_word(data, 0, 4) << 3), _word(data, -4, 4))
    if size:
        return _mix((data[0] + (data[size // 2] << 8)) * _K2 ^ (size + (data[-1] << 2)) * _K3) * _K2
    return _K2


def _to_32(data: bytes, size: int) -> int:
    a, b, c, d = _word(data, 0) * _K1, _word(data, 8), _word(data, -8) * _K2, _word(data, -16) * _K0
    return _fold(_rotate(a - b, 43) + _rotate(c, 30) + d, a + _rotate(b ^ _K3, 20) - c + size)


def _to_64(data: bytes, size: int) -> int:
    def half(seed: int, start: int) -> tuple[int, int]:
        second, third, last = struct.unpack_from("<3Q", data, start + 8)
        total = seed + second + third
        spread = _rotate(seed + last, 52) + _rotate(total, 31) + _rotate(seed, 37) + _rotate(seed + second, 7)
        return total + last, spread

    front = half(_word(data, 0) + (size + _word(data, -16)) * _K0, 0)
    back = half(_word(data, 16) + _word(data, -32), size - 32)
    return _mix(_mix((front[0] + back[1]) * _K2 + (back[0] + front[1]) * _K0) * _K0 + front[1]) * _K2


def _longer(data: bytes, size: int) -> int:
    def absorb(start: int, a: int, b: int) -> tuple[int, int]:
        first, second, third, last = struct.unpack_from("<4Q", data, start)
        a += first
        total = a + second + third
        return (total + last) & _MASK, (_rotate(b + a + last, 21) + _rotate(total, 44) + a) & _MASK

    y = _word(data, -16) ^ _K1
    v, w = absorb(size - 64, size, y), absorb(size - 32, size * _K1, _K0)
    z = (_word(data, -56) ^ _K0) + _mix(v[1]) * _K1
    x, y = _rotate(z + _word(data, 0), 39) * _K1, _rotate(y, 33) * _K1
    for start in range(0, size - 64, 64):
        x = _rotate(x + y + v[0] + _word(data, start + 16), 37) * _K1 ^ w[1]
        y = _rotate(y + v[1] + _word(data, start + 48), 42) * _K1 ^ v[0]
        z = _rotate(z ^ w[0], 33)
        v, w = absorb(start, v[1] * _K1, x + w[0]), absorb(start + 32, z + w[1], y)
        x, z = z, x
    return _fold(_fold(v[0], w[0]) + _mix(y) * _K1 + z, _fold(v[1], w[1]) + x)
