"""The task graph: summaries join in a binary tree, and numberings come back down it."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, product
from operator import getitem
from typing import Any, TypeAlias

import dask.array as da
import numpy as np
from dask.core import flatten
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.optimization import cull
from dask.task_spec import Alias, DataNode, GraphNode, Task, TaskRef
from dask.tokenize import tokenize
from dask.typing import Key

from ._job import Job, join, number, split
from ._source import Source

Box = list[Sequence[int]]
"""The indices of chunks along each axis."""
Value: TypeAlias = GraphNode | TaskRef


class Graph:
    """All tasks of one call. Dask culls those that a result does not need."""

    def __init__(self, job: Job, arrays: Sequence[Any], reread: bool) -> None:
        self.job, self.image = job, arrays[0]
        self.token = tokenize(job, [array.name for array in arrays], reread)
        self.origins = [[0, *accumulate(lengths)] for lengths in self.image.chunks]
        self.nodes: dict[Key, GraphNode] = {}
        self.rows: list[Value] = []
        self.numberings: list[TaskRef] = []  # of the chunks
        gate = self._key("gate", ())
        self.source = Source(arrays, self.token, gate if reread else None)

        filled = [np.flatnonzero(lengths).tolist() for lengths in self.image.chunks]
        for batch_index in product(*filled[: job.leading]) if self.image.size else ():
            box: Box = [*([i] for i in batch_index), *filled[job.leading :]]
            shape = self._chunk_shape(batch_index)
            top = self._add(
                "number", batch_index, partial(number, batch_shape=shape), self._up(box)
            )
            self._add("count", batch_index, getitem, top, 1)
            self._down(box, self._add("numbering", _corners(box), getitem, top, 0))
        if self.source.copies:  # they start once each chunk can be finished as soon as it is there
            ready = [self._add("ready", [i], _nothing, n) for i, n in enumerate(self.numberings)]
            self._add("gate", (), _nothing, *ready)
        self.nodes = {**self.source.nodes, **self.source.copies, **self.nodes}

    def _key(self, step: str, index: Sequence[int]) -> Key:
        return (f"skerry-{step}-{self.token}", *index)

    def _add(self, step: str, index: Sequence[int], function: Any, *arguments: Any) -> TaskRef:
        key = self._key(step, index)
        self.nodes[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def _chunk_shape(self, index: Sequence[int]) -> tuple[int, ...]:
        return tuple(self.image.chunks[axis][i] for axis, i in enumerate(index))

    def _halves(self, box: Box) -> list[Box]:
        """Cutting the longest axis keeps faces small. The last axis is joined first on a tie."""
        axes = [axis for axis, chunks in enumerate(box) if len(chunks) > 1]
        if not axes:
            return []
        axis = max(axes, key=lambda a: self.origins[a][box[a][-1] + 1] - self.origins[a][box[a][0]])
        middle = len(box[axis]) // 2
        return [
            [*box[:axis], half, *box[axis + 1 :]]
            for half in (box[axis][:middle], box[axis][middle:])
        ]

    def _locate(self, box: Box) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The index of a box's first chunk, and of its first pixel."""
        index = tuple(chunks[0] for chunks in box)
        return index, tuple(self.origins[axis][i] for axis, i in enumerate(index))

    def _up(self, box: Box) -> Value:
        """Adds the tasks that give the box's summary."""
        if halves := self._halves(box):
            joined = self._add("join", _corners(box), join, *map(self._up, halves))
            self._add("seam", _corners(box), getitem, joined, 1)  # so that the faces can be freed
            return Task(None, getitem, joined, 0)
        index, origin = self._locate(box)
        chunks = self.source.chunks(index, again=False)
        summarise = partial(self.job.summarise, origin, self._chunk_shape(index))
        return self._add("summarise", index, summarise, *chunks)

    def _down(self, box: Box, numbering: TaskRef) -> None:
        """Adds the tasks that finish the box's chunks."""
        seam = TaskRef(self._key("seam", _corners(box)))
        halves = self._halves(box)
        for which, half in enumerate(halves):
            self._down(half, self._add("numbering", _corners(half), split, seam, numbering, which))
        if halves:
            return
        index, origin = self._locate(box)
        chunks = self.source.chunks(index, again=True)
        self.numberings.append(numbering)
        call = partial(self.job.finish, origin, self._chunk_shape(index)), numbering, *chunks
        shared = self.job.label_type and self.job.measured
        finished = self._add("finish", index, *call) if shared else Task(None, *call)
        if self.job.label_type:
            self._add("label", index, getitem, finished, 0)
        if self.job.measured:
            self.rows.append(self._add("rows", index, getitem, finished, 1))

    def _array(self, step: str, chunks: Sequence[Sequence[int]], meta: Any) -> Any:
        """The chunks that have no task yet have no pixels."""
        for index in product(*(range(len(lengths)) for lengths in chunks)):
            if (key := self._key(step, index)) not in self.nodes:
                self.nodes[key] = DataNode(
                    key, np.zeros(self._chunk_shape(index), meta.dtype, like=meta)
                )
        name = self._key(step, ())[0]
        # With query planning, only an array's way to persist makes another from a graph. That keeps
        # its keys, so the argument makes them ours alone.
        empty = da.empty(tuple(map(sum, chunks)), chunks=chunks, dtype=meta.dtype)
        like = empty.map_blocks(_nothing, name, name=name, meta=meta)
        aliases = {
            key: Alias(key, self._key(step, key[1:]))
            for key in flatten(like.__dask_keys__())
            if key[0] != name
        }
        # Beside a delayed value, such an array takes every task that nothing reads for a result.
        nodes = cull(self.nodes | aliases, list(aliases))[0] if aliases else dict(self.nodes)
        rebuild, arguments = like.__dask_postpersist__()
        return rebuild(HighLevelGraph.from_collections(name, nodes), *arguments)

    def labels(self) -> Any:
        meta = np.zeros((0,) * self.image.ndim, self.job.label_type, like=self.image._meta)
        return self._array("label", self.image.chunks, meta)

    def count(self) -> Any:
        leading = self.job.leading
        return self._array("count", self.image.chunks[:leading], np.zeros((0,) * leading, np.int64))

    def table(self) -> Any:
        key = f"skerry-table-{self.token}"
        nodes = {**self.nodes, key: Task(key, self.job.tabulate, *self.rows)}
        return Delayed(key, HighLevelGraph.from_collections(key, nodes))


def _corners(box: Box) -> list[int]:
    return [index for chunks in box for index in (chunks[0], chunks[-1])]


def _nothing(*_inputs: object) -> None:
    return None
