"""Reading a tree in the Newick format, or a network in extended Newick. DendroPy parses it."""

import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from algkron.base import files
from algkron.base.typeset import counted
from algkron.errors import InputError, brief

# Quotes and comments are kept. Extended Newick has a support and a weight after the length.
_FURTHER_FIELDS = re.compile(r"""('[^']*'|\[[^\]]*\])|(?::[\s\d.eE+-]*){2,3}""")
_HYBRID = re.compile(r"(.*)(#(?:H|R|LGT)?\d+)")

Edge = tuple[str, str]


class Phylogeny(NamedTuple):
    """The undirected `edges`, and two `reticulations` (parent, child) into each hybrid node."""

    edges: list[Edge]
    reticulations: list[Edge]


def read_newick(source: files.PathLike) -> Phylogeny:
    """Read text, or else a file. Lengths, supports and comments are left aside.

    A top with two children is no node of the unrooted tree, and is dropped. The inner nodes are
    called n1, n2, …, in an order that does not depend on how a tree was written.
    """
    is_text = isinstance(source, str) and source.lstrip()[:1] in ("(", "[")
    text = str(source) if is_text else files.read_text(source)
    try:
        return _Reader(text).phylogeny()
    except InputError as error:
        raise InputError(f"{'the Newick text' if is_text else source}: {error}") from None


def _place(text: str, offset: int) -> str:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def _parsed(text: str) -> Any:
    """Return the top node of the one tree in a text."""
    import dendropy

    plain = _FURTHER_FIELDS.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    if plain.lstrip()[:6].upper() == "#NEXUS":
        raise InputError("this is the NEXUS format; export the tree as Newick")
    try:
        trees = dendropy.TreeList.get(
            data=plain if ";" in plain else f"{plain.rstrip()};",
            schema="newick",
            preserve_underscores=True,
            suppress_leaf_node_taxa=True,
            extract_comment_metadata=False,
        )
    except dendropy.utility.error.DataParseError as error:
        place = f"line {error.line_num}, column {error.col_num}"
        if text.count("(") != text.count(")"):
            counts = f"{text.count('(')} open and {text.count(')')} close"
            raise InputError(f"the brackets are unbalanced at {place}: {counts}") from None
        advice = "a name with spaces or punctuation goes in single quotes"
        raise InputError(f"{error.message}, at {place}; {advice}") from None
    except RecursionError:
        raise InputError("the brackets are nested too deeply") from None
    if len(trees) != 1:
        raise InputError(f"it holds {counted(len(trees), 'tree')}, and a model needs one")
    return trees[0].seed_node


class _Reader:
    """Nodes are numbered as they are met. All mentions of one hybrid are one node."""

    def __init__(self, text: str) -> None:
        self.text, self.top = text, _parsed(text)
        self.numbers: dict[Any, int] = {}
        self.leaves: dict[int, str] = {}
        self.hybrids: dict[int, str] = {}
        self.arcs: list[tuple[int, int]] = []

    def _number(self, key: object) -> int:
        return self.numbers.setdefault(key, len(self.numbers))

    def _node(self, node: Any) -> int:
        tagged = _HYBRID.fullmatch(node.label or "")
        if tagged is None or self.text.count(f"'{node.label}'"):
            return self._number(node)
        self.hybrids[self._number(tagged[2])] = tagged[2]
        return self._number(tagged[2])

    def _where(self, label: str) -> str:
        """Return the place of a label's last mention."""
        mentions = list(re.finditer(rf"(?<=[(,\s'\]]){re.escape(label)}(?=[,):\s'\[])", self.text))
        return f", at {_place(self.text, mentions[-1].start())}" if mentions else ""

    def _read(self) -> None:
        for node in self.top.preorder_iter():
            number = self._node(node)
            if node.parent_node is not None:
                self.arcs.append((self._node(node.parent_node), number))
            if node.is_leaf() and number not in self.hybrids:
                if not node.label:
                    raise InputError(f"leaf number {len(self.leaves) + 1} has no name")
                self.leaves[number] = node.label

        parents, has_children = Counter(v for _, v in self.arcs), {u for u, _ in self.arcs}
        for number, tag in self.hybrids.items():
            if parents[number] != 2:
                own = counted(parents[number], "parent")
                raise InputError(f"the hybrid {tag} has {own}, and needs two{self._where(tag)}")
            if number not in has_children:  # As in cow#H1, the hybrid is itself a leaf.
                labels = (node.label for node in self.top if self._node(node) == number)
                names = sorted({label.removesuffix(tag) for label in labels} - {""})
                if not names:
                    raise InputError(f"nothing descends from the hybrid {tag}{self._where(tag)}")
                name, *others = names
                if others:
                    both = f"{brief(name)} and {brief(others[0])}"
                    raise InputError(f"the hybrid {tag} is both {both}{self._where(name + tag)}")
                self.leaves[self._number((tag, name))] = name
                self.arcs.append((number, self._number((tag, name))))

        for name, count in Counter(self.leaves.values()).items():
            if count > 1:
                raise InputError(f"the leaf {brief(name)} is repeated{self._where(name)}")
        if len(self.leaves) < 2:
            raise InputError("a tree needs at least two leaves, as in ((a, b), c);")

    def _unroot(self) -> None:
        top = 0
        while len(children := [v for u, v in self.arcs if u == top]) == 1:
            if top == 0 and self.top.label:
                raise InputError(
                    f"the top, {brief(self.top.label)}, has one child. If it is a leaf, write it "
                    "as one, and otherwise leave its name out"
                )
            self.arcs.remove((top, top := children[0]))
        first, *others = sorted(children, key=self.hybrids.__contains__)
        if len(others) == 1 and first not in self.hybrids:
            if first in self.leaves and others[0] in self.hybrids:
                return  # A reticulation cannot start at a leaf.
            self.arcs = [(first, others[0]), *(arc for arc in self.arcs if arc[0] != top)]

    def _names(self) -> dict[int, str]:
        """Walk out from the first leaf, and sort by the first leaf beyond each inner node."""
        neighbours = defaultdict(list)
        for u, v in self.arcs:
            neighbours[u].append(v)
            neighbours[v].append(u)
        order = [min(self.leaves, key=self.leaves.__getitem__)]
        above = {order[0]: order[0]}
        for u in order:
            order += [v for v in dict.fromkeys(neighbours[u]) if v not in above]
            above |= {v: u for v in neighbours[u] if v not in above}
        beyond = dict.fromkeys(order, max(self.leaves.values())) | self.leaves
        for v in reversed(order[2:]):
            beyond[above[v]] = min(beyond[above[v]], beyond[v])
        inner = sorted((v for v in order if v not in self.leaves), key=beyond.__getitem__)
        prefix = "n"
        while any(re.fullmatch(rf"{prefix}\d+", name.lower()) for name in self.leaves.values()):
            prefix += "n"
        return self.leaves | {v: f"{prefix}{k}" for k, v in enumerate(inner, 1)}

    def phylogeny(self) -> Phylogeny:
        self._read()
        self._unroot()
        names = self._names()
        return Phylogeny(
            [(names[u], names[v]) for u, v in self.arcs if v not in self.hybrids],
            [(names[u], names[v]) for u, v in self.arcs if v in self.hybrids],
        )
