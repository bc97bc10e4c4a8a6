"""What Dask's tasks do: the library's steps for blocks, once for each image in a chunk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from .. import _label, _native
from .._arrays import Array

Packets = list[bytes]
"""One for each image. Only a chunk of a batch has several."""
Rows = list[tuple[int, bytes]]
"""Packets of rows, each with the number of its image."""


@dataclass(frozen=True)
class Job:
    """What all chunks of one call have in common."""

    shape: tuple[int, ...]
    leading: int  # axes that index the batch
    types: tuple[Any, ...]  # of the image, and of any intensities
    options: dict[str, Any]  # of `measure`
    label_type: Any  # None if no labels are wanted
    measured: bool

    def _call(self, arrays: Sequence[Array], out: Array = None, **changes: Any) -> tuple[Any, ...]:
        image, *intensity = arrays
        return "measure", self.options | changes, None, image, out, *intensity

    def _run(
        self, origin: Sequence[int], arrays: Sequence[Array], out: Array, numbering: bytes | None
    ) -> bytes:
        packet: bytes = _native.block_pass(
            self._call(arrays, out),
            (*origin[self.leading :], 0, 0)[:3],
            (*self.shape[self.leading :], 1, 1)[:3],
            self.measured,
            numbering,
        )
        return packet

    def _check(self, shape: tuple[int, ...], chunks: Sequence[Array]) -> None:
        """Dask takes the word of whoever made an array for the types and shapes of its chunks."""
        for chunk, dtype in zip(chunks, self.types, strict=True):
            if chunk.dtype.name != dtype.name:
                raise TypeError(f"a chunk is {chunk.dtype}, in an array that declares {dtype}")
            if chunk.shape != shape:
                raise ValueError(f"a chunk has the shape {chunk.shape}, not its declared {shape}")

    def _images(self, chunks: Sequence[Array]) -> Iterator[tuple[tuple[int, ...], list[Array]]]:
        for index in np.ndindex(chunks[0].shape[: self.leading]):
            yield index, [chunk[index] for chunk in chunks]

    def summarise(self, origin: Sequence[int], shape: tuple[int, ...], *chunks: Array) -> Packets:
        self._check(shape, chunks)
        return [self._run(origin, arrays, None, None) for _, arrays in self._images(chunks)]

    def finish(
        self, origin: Sequence[int], shape: tuple[int, ...], numberings: Packets, *chunks: Array
    ) -> tuple[Array, Rows]:
        """The chunk's labels, and its rows."""
        self._check(shape, chunks)
        labels = _native.empty_like(chunks[0], self.label_type) if self.label_type else None
        rows = []
        for (index, arrays), numbering in zip(self._images(chunks), numberings, strict=True):
            try:
                packet = self._run(
                    origin, arrays, None if labels is None else labels[index], numbering
                )
            except ValueError as error:
                error.add_note("If the array differs each time it is computed, pass reread=False.")
                raise
            place = [first + offset for first, offset in zip(origin, index, strict=False)]
            rows.append((int(np.ravel_multi_index(place, self.shape[: self.leading])), packet))
        return labels, rows

    def _stand_in(self, axes: int) -> tuple[Any, ...]:
        """A call on empty arrays. It names no device, since the GPUs are the workers' own."""
        return self._call([np.zeros((0,) * axes, dtype) for dtype in self.types], device=None)

    def empty_table(self) -> dict[str, Array]:
        """The columns with no rows. Getting them makes the library check the options."""
        table: dict[str, Array] = _native.run(None, *self._stand_in(len(self.shape)))[0]
        return table

    def tabulate(self, *all_rows: Rows) -> dict[str, Array]:
        packets = defaultdict(list)
        for rows in all_rows:
            for image, packet in rows:
                packets[image].append(packet)
        parts = {name: [column] for name, column in self.empty_table().items()}
        call = self._stand_in(len(self.shape) - self.leading)
        for image in sorted(packets):
            table = _native.block_table(call, tuple(packets[image]))
            # The one column that only a batch has says which image a row is from.
            numbers = np.full(len(next(iter(table.values()))), image, np.int64)
            for name, columns in parts.items():
                columns.append(table.get(name, numbers))
        return {name: np.concatenate(columns) for name, columns in parts.items()}


def make_job(
    shape: tuple[int, ...],
    types: Sequence[Any],
    options: dict[str, Any],
    label_type: Any,
    measured: bool,
) -> Job:
    """Raises at once what `skerry.label` would for these options."""
    for name in ("split", "fill_holes", "keep", "values", "columns"):
        if options.get(name) is not None and options[name] is not False:
            raise ValueError(f"{name} needs the whole image, so it does not work with Dask")
    empty = np.zeros((0,) * len(shape), bool)
    labels, counts = _label.label(empty, dtype=label_type, ndim=options.get("ndim"))
    # Dask already runs a task on each core.
    options = options | {"threads": options.get("threads") or 1}
    label_type = None if label_type is None else labels.dtype
    job = Job(shape, np.ndim(counts), tuple(types), options, label_type, measured)
    job.empty_table()
    if prod(shape[job.leading :]) > 2**42:
        raise ValueError("the image has more than 2^42 elements, which is the limit")
    return job


def join(firsts: Packets, seconds: Packets) -> tuple[Packets, Packets]:
    """The joined summaries, and the seams."""
    joined, seams = zip(*map(_native.block_join, firsts, seconds), strict=True)
    return list(joined), list(seams)


def number(summaries: Packets, batch_shape: tuple[int, ...]) -> tuple[Packets, Array]:
    """The numberings, and the counts."""
    numberings, counts = zip(*map(_native.block_number, summaries), strict=True)
    return list(numberings), np.array(counts, np.int64).reshape(batch_shape)


def split(seams: Packets, numberings: Packets, half: int) -> Packets:
    return [_native.block_split(*pair, half) for pair in zip(seams, numberings, strict=True)]
