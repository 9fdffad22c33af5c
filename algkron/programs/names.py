"""Names in formulas: their spellings, and those that could mean something else."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import combinations

NAME = re.compile(r"[^\W\d]\w*")

_LETTERS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda lamda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = frozenset(
    [*_LETTERS.split(), *_LETTERS.title().split(), "ell", "eps", "lam"]
    + [f"var{letter}" for letter in ("epsilon", "theta", "pi", "rho", "sigma", "phi")]
)
_NOT_RATIONAL = "abs arctan atan conj cos cosh cot det exp ln log max min sin sinh sqrt tan tanh tr"
FUNCTIONS = frozenset(_NOT_RATIONAL.split())
_GREEK = "|".join(sorted(GREEK, key=len, reverse=True))
_WORDS = frozenset(["cor", "cost", "cov", "first", "loss", "sd", "std", "var"])
_STEM = re.compile(r"[^\W\d_]*")


def natural_key(label: str) -> tuple[list[object], str]:
    """Sort `a2` before `a10`."""
    parts = re.split(r"([0-9]+)", label)
    return [(len(s.lstrip("0")), s.lstrip("0")) if i % 2 else s for i, s in enumerate(parts)], label


def stem(name: str) -> str:
    """Return the letters with which a name starts."""
    return _STEM.findall(name)[0]


def is_letter(word: str) -> bool:
    """Tell whether a word is one letter, or the name of a Greek one."""
    return len(word) <= 1 or word in GREEK


def ambiguities(names: Collection[str], certain: Collection[str] = ()) -> Iterator[str]:
    """Yield a question for each name that a reader could take for something else.

    `names` are all those of one map. The `certain` ones are known to be meant as names.
    """
    stems = set(map(stem, names))
    words = [word for word in stems if not is_letter(word) and word not in _WORDS]
    # Monomials of one map tend to differ in one letter, and words do not.
    gaps = Counter(gap for word in words for gap in _gaps(word))
    # Singular writes s^2*t^3 as s2t3.
    short = len(stems) > 1 and all(re.fullmatch(r"[a-z][2-9]", name) for name in names)
    for name in sorted(set(names) - set(certain)):
        if not all(map(_is_plain, name)):
            yield f"{name} holds a character that is no letter, digit or underscore"
        elif name in ("I", "ii") or (name == "i" and not {"g", "h"} <= set(names)):
            yield f"is {name} the imaginary unit? Maps are over ℚ, so they cannot hold that"
        elif name == "Pi":
            yield "is Pi the number π? Maps are over ℚ, so they cannot hold that"
        elif re.search(r"[0-9][^\W\d_]|_[^\W\d_]{2}_", name) or any(
            name[:i] in names and name[i:] in names for i in range(1, min(len(name), 40))
        ):
            yield f"is {name} one parameter, or a product? Write products with * and powers with ^"
        elif not is_letter(word := stem(name)) and (
            _is_monomial(word, stems) or any(gaps[gap] > 1 for gap in _gaps(word))
        ):
            yield f"is {name} one parameter, or a product? Write products with *"
        elif name[1:].isdigit() and (short or _lacks_first(name[0], names)):
            yield f"is {name} a parameter, or the power {name[0]}^{name[1:]}? Write powers with ^"
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault("".join(map(_spelled_out, name)), []).append(name)
    for group in spellings.values():
        for pair in combinations(group[:8], 2):
            alike = pair[0].count("_") != pair[1].count("_") or stem(pair[0]) != stem(pair[1])
            if alike and not set(pair) <= set(certain):
                yield f"are {pair[0]} and {pair[1]} the same parameter? If so, spell them alike"


def _lacks_first(letter: str, names: Collection[str]) -> bool:
    """Tell whether a letter is a name itself, and is never numbered 0 or 1."""
    return letter in names and f"{letter}0" not in names and f"{letter}1" not in names


def _is_plain(character: str) -> bool:
    letter = unicodedata.category(character) in ("Lu", "Ll", "Lo")
    return character.isascii() or (letter and unicodedata.is_normalized("NFKC", character))


def _spelled_out(character: str) -> str:
    """Drop an underscore, and give a Greek letter its name."""
    *script, letter = unicodedata.name(character, "?").replace("LAMDA", "LAMBDA").split()
    if script[:1] != ["GREEK"]:
        return character.strip("_")
    return letter.title() if "CAPITAL" in script else letter.lower()


def _gaps(word: str) -> list[tuple[str, str]]:
    return [(word[:i], word[i + 1 :]) for i in range(min(len(word), 12))]


def _is_monomial(word: str, stems: Collection[str]) -> bool:
    """Tell whether some letters look more like a product than like a word."""
    pieces = re.findall(rf"{_GREEK}|.", word)
    unknown = sum(piece not in stems and piece not in GREEK for piece in pieces)
    if word in _WORDS:
        return not unknown
    if len(pieces) <= 2 or unknown <= (2 if len(word) == 3 else 1):
        return True
    return sorted(word.lower()) == list(word.lower()) or not set(word.lower()) & set("aeiou")
