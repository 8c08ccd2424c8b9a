"""Where a text has two readings."""

from dataclasses import dataclass, field

Place = tuple[str, int]  # the kind of choice, and where in the text it is


@dataclass
class Choices:
    """The places where a text has two readings, and those at which to take the second."""

    second: frozenset[Place] = frozenset()
    places: list[Place] = field(default_factory=list)

    def takes_second(self, kind: str, position: int) -> bool:
        self.places.append((kind, position))
        return (kind, position) in self.second
