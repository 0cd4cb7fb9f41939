"""A read-only graph. A run copies the graph into arrays, so later edits would have no effect."""

from collections.abc import Hashable
from typing import Any

import networkx as nx

from lexicon_abm._utils.errors import LexiconError


class _Attributes(dict[Hashable, Any]):
    """A node's or an edge's attributes, in which the key named by `fixed` cannot be changed."""

    fixed: Hashable = None

    def _check(self, *names: Hashable) -> None:
        if self.fixed is not None and self.fixed in names:
            fix = "use change_edges" if self.fixed == "weight" else "fork it with other `groups`"
            raise LexiconError(f"A model has read its graph's {self.fixed!r} already: {fix}.")

    def __setitem__(self, name: Hashable, value: Any) -> None:
        self._check(name)
        super().__setitem__(name, value)

    def __delitem__(self, name: Hashable) -> None:
        self._check(name)
        super().__delitem__(name)

    def update(self, *others: Any, **more: Any) -> None:
        changes = dict(*others, **more)
        self._check(*changes)
        super().update(changes)

    def __ior__(self, other: Any) -> "_Attributes":  # type: ignore[misc]
        self.update(other)
        return self

    def setdefault(self, name: Hashable, default: Any = None) -> Any:
        if name not in self:
            self[name] = default
        return self[name]

    def pop(self, name: Hashable, *default: Any) -> Any:
        self._check(name)
        return super().pop(name, *default)

    def clear(self) -> None:
        self._check(*self)
        super().clear()

    def __reduce__(self) -> Any:
        return dict, (dict(self),)  # a pickled or deep copy is a plain dict


def with_fixed_attributes(graph: nx.Graph, of_nodes: Hashable) -> nx.Graph:
    """A frozen copy in which edges' weights, and this attribute of nodes, cannot be set."""
    fixed = type(graph)()
    fixed.node_attr_dict_factory = fixed.edge_attr_dict_factory = _Attributes
    fixed.graph.update(graph.graph)
    fixed.add_nodes_from(graph.nodes.items())
    fixed.add_edges_from(graph.edges(data=True))
    for data in fixed.nodes.values():
        data.fixed = of_nodes
    for *_, data in fixed.edges(data=True):
        data.fixed = "weight"
    return nx.freeze(fixed)
