"""New figures, and the colours that the pictures share."""

import io
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from algkron.base import extras

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Figure  # type: ignore[import-not-found, unused-ignore]
else:  # This keeps `typing.get_type_hints` working without matplotlib.

    class Figure(Protocol):
        """Stands for `matplotlib.figure.Figure`."""


BLUE, ORANGE, GREY, INK = "#0072b2", "#e69f00", "#d9d9d9", "#333333"


@cache
def _figure_class() -> Any:
    class Picture(extras.load("matplotlib.figure", "plot").Figure):  # type: ignore[misc]
        """A figure that a notebook shows even though pyplot knows nothing of it."""

        def _repr_png_(self) -> bytes:
            self.savefig(buffer := io.BytesIO(), format="png")
            return buffer.getvalue()

    return Picture


def figure(width: float, height: float, title: str, solid: bool = False) -> tuple[Any, Any]:
    """Return a figure and its axes, which are three-dimensional and bare if `solid`."""
    picture = _figure_class()(figsize=(width, height), dpi=100, layout="constrained")
    axes = picture.add_subplot(projection="3d" if solid else None)
    picture.suptitle(
        title if len(title) <= 11 * width else f"{title[: int(11 * width) - 3]}...",
        fontsize=11,
        parse_math=False,
    )
    if solid:
        axes.set_axis_off()
        axes.set_box_aspect((1, 1, 1), zoom=1.15)
    return picture, axes


def palette(count: int) -> list[Any]:
    """Return this many colours."""
    colours = extras.load("matplotlib", "plot").colormaps["tab10" if count <= 10 else "tab20"]
    return [colours(i % colours.N) for i in range(count)]


def legend(picture: Any, entries: dict[str, Any], place: str = "outside right center") -> None:
    """Explain some colours."""
    patch = extras.load("matplotlib.patches", "plot").Patch
    handles = [
        patch(facecolor=colour, edgecolor=INK, linewidth=0.5, label=label)
        for label, colour in entries.items()
    ]
    picture.legend(
        handles=handles, loc=place, frameon=False, ncols=len(handles) if "lower" in place else 1
    )


def word(state: tuple[int, ...]) -> str:
    """Write a state compactly."""
    return ("," if max(state) > 9 else "").join(map(str, state))
