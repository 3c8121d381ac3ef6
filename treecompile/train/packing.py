"""Several small integers in one int64, so that one pass adds them all up."""

from functools import cache

import numpy as np


class Packing:
    """Rows of integers, whose sums fit in ``widths`` bits. Only a row that fills its word may be negative."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        self.places: list[tuple[int, int]] = []
        word = used = 0
        for width in reversed(widths):
            if used + width > 63:
                word, used = word + 1, 0
            self.places.insert(0, (word, used))
            used += width
        self.widths, self.n_words = widths, min(word + 1, len(widths))
        # The word that holds the last row. Rows that each need a word are left as they are.
        self.last_word = 0 if self.n_words < len(widths) else -1

    def pack(self, rows: np.ndarray) -> np.ndarray:
        if self.n_words == len(rows):
            return rows
        words = np.zeros((self.n_words, *rows.shape[1:]), np.int64)
        for row, (word, shift) in zip(rows, self.places, strict=True):
            words[word] += row << shift if shift else row
        return words

    def unpack(self, words: np.ndarray) -> np.ndarray:
        if self.n_words == len(self.widths):
            return words
        rows = np.empty((len(self.widths), *words.shape[1:]), np.int64)
        above = -1
        for row, width, (word, shift) in zip(rows, self.widths, self.places, strict=True):
            field = np.right_shift(words[word], shift, out=row) if shift or word != above else words[word]
            if word == above:
                np.bitwise_and(field, (1 << width) - 1, out=row)
            above = word
        return rows


packing_for = cache(Packing)
