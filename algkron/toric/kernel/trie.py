"""A trie on the supports of leading terms, for finding the ones that divide a monomial.

A node is a row of `nodes`: the set of columns that lead to its children, the row of its
first child, and its first vector plus one. Children are adjacent and in column order.
`links` chains the vectors that share a node. Row 0 is the root.
"""

import numpy as np

from algkron.base.compiling import inlined, lean, lowest
from algkron.toric.kernel.bits import ONE, ZERO, bit, population


@inlined
def room(length: int) -> int:
    """Return the most rows that one insertion can take."""
    return 3 * length + 2


@lean
def insert(nodes: np.ndarray, links: np.ndarray, used: int, mask: np.ndarray, item: int) -> int:
    """File a vector under the support `mask`; return the number of rows now in use."""
    words, node = len(mask), np.int64(0)
    for word in range(words):
        rest = mask[word]
        while rest:
            flag = bit(lowest(rest))
            rest ^= flag
            place, count = population(nodes[node, word] & (flag - ONE)), 0
            for other in range(words):
                count += population(nodes[node, other])
                place += population(nodes[node, other]) if other < word else 0
            first = np.int64(nodes[node, words])
            if not nodes[node, word] & flag:
                source = first
                if count & (count - 1) == 0:  # The block of children is full: double it.
                    first, used = np.int64(used), used + max(2 * count, 1)
                for child in range(count - 1, -1, -1):
                    for k in range(words + 2):
                        nodes[first + child + (child >= place), k] = nodes[source + child, k]
                for k in range(words + 2):
                    nodes[first + place, k] = 0
                nodes[node, word] |= flag
                nodes[node, words] = first
            node = first + place
    links[item] = np.int64(nodes[node, words + 1]) - 1
    nodes[node, words + 1] = item + 1
    return used


@inlined
def divisors(
    nodes: np.ndarray,
    links: np.ndarray,
    spans: np.ndarray,
    entries: np.ndarray,
    target: np.ndarray,
    sign: int,
    mask: np.ndarray,
    queue: np.ndarray,
    out: np.ndarray,
) -> int:
    """Fill `out` with vectors whose leading term divides the positive part of sign·target.

    `mask` is the support of that part. Vector v's term is `entries[spans[v, 0] : spans[v, 1]]`, in
    rows of a column and an exponent. Return how many were found.
    """
    # The search is breadth first, one child a turn, so that it has no branch to mispredict. A row
    # of the queue is a first child, a word of children, and those of them that are left to visit.
    words, found, node, head, tail = len(mask), 0, ZERO, ZERO, ZERO
    while True:
        item = np.int64(nodes[node, words + 1]) - 1
        while item >= 0:
            e, end = spans[np.uint64(item), 0], spans[np.uint64(item), 1]
            while e < end and entries[e, 1] <= sign * target[np.uint32(entries[e, 0])]:
                e += 1
            if e == end:
                out[found] = item
                found += 1
                if found == len(out):
                    return found
            item = links[item]
        first = nodes[node, words]
        for word in range(np.uint64(words)):
            children = nodes[node, word]
            rest = children & mask[word]
            queue[tail, 0], queue[tail, 1], queue[tail, 2] = first, children, rest
            tail, first = tail + np.uint64(rest != ZERO), first + np.uint64(population(children))
        if head == tail:
            return found
        rest = queue[head, 2]
        node = queue[head, 0] + np.uint64(population(queue[head, 1] & ~rest & (rest - ONE)))
        queue[head, 2] = rest = rest & (rest - ONE)
        head += np.uint64(rest == ZERO)


@lean
def plant(nodes: np.ndarray, links: np.ndarray, state: np.ndarray, masks: np.ndarray) -> bool:
    """File more `masks` while there is room. `state` counts them, and the rows in use."""
    while state[0] < len(masks) and state[1] + room(64 * masks.shape[1]) <= len(nodes):
        state[1] = insert(nodes, links, state[1], masks[state[0]], state[0])
        state[0] += 1
    return state[0] == len(masks)


def new_queue(nodes: np.ndarray) -> np.ndarray:
    """Return a queue long enough for `divisors`: each row of it leads to a node."""
    return np.empty((len(nodes) + 1, 3), dtype=np.uint64)


@inlined
def find(nodes: np.ndarray, mask: np.ndarray, allowed: np.ndarray) -> np.int64:
    """Return the node for the `allowed` columns of a mask, or the root if there is none."""
    words, node = len(mask), np.int64(0)
    for word in range(words):
        rest = mask[word] & allowed[word]
        while rest:
            flag = bit(lowest(rest))
            if not nodes[node, word] & flag:
                return np.int64(0)
            place = population(nodes[node, word] & (flag - ONE))
            for other in range(word):
                place += population(nodes[node, other])
            node, rest = np.int64(nodes[node, words]) + place, rest ^ flag
    return node


@inlined
def remove(nodes: np.ndarray, links: np.ndarray, mask: np.ndarray, item: int) -> None:
    """Unchain a vector with this support, if it is still there."""
    node = find(nodes, mask, mask)
    before = np.int64(nodes[node, len(mask) + 1]) - 1
    if before == item:
        nodes[node, len(mask) + 1] = links[item] + 1
    while before >= 0:
        if links[before] == item:
            links[before] = links[item]
        before = links[before]
