"""An explanation of a weight, as a tree of lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass
class Derivation:
    """A line of an explanation, and the lines that support it.

    `rule` is the text of the rule that made this match, if the line stands for one.
    """

    text: str
    weight: float | None = None
    parts: list["Derivation"] = field(default_factory=list)
    rule: str | None = None

    def lines(self) -> Iterator[str]:
        yield self.text
        for part in self.parts:
            first, rest = ("└─ ", "   ") if part is self.parts[-1] else ("├─ ", "│  ")
            for index, line in enumerate(part.lines()):
                yield (rest if index else first) + line

    def __str__(self) -> str:
        return "\n".join(self.lines())
