"""The tasks that give an array's chunks: once for the first pass, and again for the second."""

from collections.abc import Sequence
from typing import Any

import dask
from dask._task_spec import convert_legacy_graph
from dask.core import flatten
from dask.task_spec import Alias, GraphNode, Task, TaskRef
from dask.typing import Key


def is_planned(array: Any) -> bool:
    """Whether it is an expression, as arrays are with Dask's setting array.query-planning."""
    return hasattr(array, "optimize")


def _after(_gate: object, value: Any) -> Any:
    return value


class Source:
    """The graph of some arrays, and a copy of it that starts only once `gate` has been computed.

    dask.graph_manipulation.bind does not rename the keys within Task objects, so it cannot be used.
    """

    def __init__(self, arrays: Sequence[Any], token: str, gate: Key | None) -> None:
        # With query planning, an array optimises itself, and its chunks' name may not be its own.
        arrays = [x.optimize() for x in arrays] if is_planned(arrays[0]) else dask.optimize(*arrays)
        self.names = [next(flatten(array.__dask_keys__()))[0] for array in arrays]
        self.nodes: dict[Key, GraphNode] = {}
        for array in arrays:
            self.nodes.update(convert_legacy_graph(dict(array.__dask_graph__())))
        self.token, self.gate = token, gate
        self.copies: dict[Key, GraphNode] = {}

    def _can_repeat(self, key: Key) -> bool:
        """Data and futures need no repeating, and what a peer-to-peer shuffle sent is gone."""
        node = self.nodes.get(key)
        return isinstance(node, Task | Alias) and not any(
            getattr(self.nodes.get(other), "block_fusion", False) for other in node.dependencies
        )

    def _renamed(self, key: Key) -> Key:
        name, *index = key if isinstance(key, tuple) else (key,)
        return (f"{name}-again-{self.token}", *index, 0)

    def _reading_copies(self, node: GraphNode, key: Key) -> tuple[GraphNode, list[Key]]:
        """The node, reading the copies of its inputs, and the keys of those inputs."""
        repeated = list(filter(self._can_repeat, node.dependencies))
        return node.substitute({other: self._renamed(other) for other in repeated}, key), repeated

    def _copy(self, keys: list[Key]) -> None:
        while keys:
            name = self._renamed(key := keys.pop())
            if name in self.copies:
                continue
            node, repeated = self._reading_copies(self.nodes[key], name)
            self.copies[name] = node if repeated else Task(name, _after, TaskRef(self.gate), node)
            keys.extend(repeated)

    def _chunk(self, key: Key, again: bool) -> GraphNode | TaskRef:
        while isinstance(node := self.nodes.get(key), Alias) and node.target != key:
            key = node.target
        if self.gate is None or not self._can_repeat(key):
            return TaskRef(key)
        if not again:
            return self.nodes[key]
        copy, repeated = self._reading_copies(self.nodes[key], self._renamed(key))
        self._copy(repeated)
        return copy

    def chunks(self, index: tuple[int, ...], again: bool) -> list[GraphNode | TaskRef]:
        """Arguments for a task, which then makes the chunks itself, so that they never move."""
        return [self._chunk((name, *index), again) for name in self.names]
