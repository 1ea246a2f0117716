"""Ids that are short enough for a graph, and still tell their tasks apart."""

import re
from collections import Counter
from collections.abc import Collection, Sequence, Set
from itertools import groupby
from typing import Any

LABEL_CHARS = 34
_WORD = re.compile(r"(?:\d{1,16}|[A-Z]?[^\W\dA-Z_]{1,16}|[A-Z]{1,16}|.)[\W_]{0,2}", re.DOTALL)


def short_labels(names: Collection[str]) -> dict[str, str]:
    """A long name keeps the words at which it parts from the others, and then its rarest, as far as there is room."""
    words = {name: _WORD.findall(name) for name in names}
    uses = Counter(word for own in words.values() for word in set(own))
    trie: dict[str, Any] = {}
    for own in words.values():
        node = trie
        for word in [*own, ""]:
            node = node.setdefault(word, {})
    labels = {
        name: name if len(name) <= LABEL_CHARS else _shortened(own, _forks(own, trie), uses)
        for name, own in words.items()
    }
    taken = Counter(labels.values())
    return {name: label if taken[label] == 1 else name for name, label in labels.items()}


def _forks(words: Sequence[str], trie: dict[str, Any]) -> set[int]:
    forks = set()
    for at, word in enumerate(words):
        if len(trie) > 1:
            forks.add(at)
        trie = trie[word]
    return forks


def _shortened(words: Sequence[str], kept: set[int], uses: Counter[str]) -> str:
    anchors = {0, len(words) - 1, *kept}
    for at in sorted(range(len(words)), key=lambda at: (uses[words[at]], min(abs(at - each) for each in anchors))):
        if at not in kept and len(_joined(words, kept | {at})) > LABEL_CHARS:
            break
        kept.add(at)
    return _joined(words, kept)


def _joined(words: Sequence[str], kept: Set[int]) -> str:
    runs = groupby(range(len(words)), key=kept.__contains__)
    return "".join("".join(words[at] for at in run) if is_kept else "…" for is_kept, run in runs)
