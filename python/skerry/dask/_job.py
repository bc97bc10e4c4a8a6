"""What Dask's tasks do: the library's steps for blocks, once for each image in a chunk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np

from .. import _label, _native
from .._batch import Batch
from .._frameworks import Array
from .._label import Options
from .._table import Table

Packets = list[bytes]
"""One for each image. Only a chunk of a batch has several."""
Rows = list[tuple[int, bytes]]
"""Packets of rows, each with the number of its image."""


class Measuring(NamedTuple):
    spacing: float | Sequence[float] | None
    moments: bool
    connected: bool


@dataclass(frozen=True)
class Job:
    """What all chunks of one call have in common."""

    shape: tuple[int, ...]
    leading: int  # axes that index the batch
    types: tuple[Any, ...]  # of the image, and of any intensities
    options: Options
    label_type: Any  # None if no labels are wanted
    measuring: Measuring | None

    def _describe_table(self, batch: Batch, intensity: Array = None) -> tuple[Table, Any]:
        assert self.measuring
        table = Table(batch, None, intensity, *self.measuring)
        return table, (table.reserve, *table.settings)

    def _run(
        self, origin: Sequence[int], arrays: Sequence[Array], out: Array, numbering: bytes | None
    ) -> bytes:
        batch = Batch(arrays[0])
        measuring = self._describe_table(batch, *arrays[1:])[1] if self.measuring else None
        packet: bytes = _native.block_pass(
            batch.described,
            None if out is None else batch.describe([out], "out"),
            (*origin[self.leading :], 0, 0)[:3],
            (*self.shape[self.leading :], 1, 1)[:3],
            self.options,
            batch.gpu[0] if batch.gpu else 0,
            measuring,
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
        batch, labels, rows = Batch(chunks[0]), None, []
        if self.label_type:
            labels = batch.framework.empty(batch.first.shape, self.label_type, batch.first)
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

    def _stand_ins(self, shape: tuple[int, ...]) -> list[Array]:
        return [np.zeros(shape, dtype) for dtype in self.types]

    def empty_table(self) -> dict[str, Array]:
        """The columns with no rows. Getting them makes the library check the options."""
        image, *intensity = self._stand_ins((0,) * len(self.shape))
        options: Any = {**self.options, "device": None}  # the GPUs are the workers' own
        options.update(self.measuring._asdict() if self.measuring else {})
        return _label.measure(image, intensity=intensity[0] if intensity else None, **options)

    def tabulate(self, *all_rows: Rows) -> dict[str, Array]:
        packets = defaultdict(list)
        for rows in all_rows:
            for image, packet in rows:
                packets[image].append(packet)
        image_like, *intensity = self._stand_ins((0,) * (len(self.shape) - self.leading))
        tables = [self.empty_table()]
        for image in sorted(packets):
            table, measuring = self._describe_table(Batch(image_like), *intensity)
            _native.block_table(tuple(packets[image]), measuring)
            tables.append(table.columns())
            if self.leading:
                tables[-1]["image"] = np.full(len(tables[-1]["label"]), image, np.int64)
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def make_job(
    shape: tuple[int, ...],
    types: Sequence[Any],
    options: Options,
    label_type: Any,
    measuring: Measuring | None,
) -> Job:
    """Raises at once what `skerry.label` would for these options."""
    if label_type is not None:
        label_type = _label.label([0], dtype=label_type).labels.dtype
    axes = Batch(np.zeros((0,) * len(shape), bool)).image_axes(options.get("ndim"))
    # Dask already runs a task on each core.
    options = {**options, "threads": options.get("threads") or 1}
    job = Job(shape, len(shape) - axes, tuple(types), options, label_type, measuring)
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
