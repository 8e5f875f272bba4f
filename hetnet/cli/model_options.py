"""The options that say which model to train."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from hetnet.classify import Classifier


@dataclass
class ModelOptions:
    """Which model to train."""

    model: Annotated[
        str, Option(metavar="NAME", help="auto, another model's name, CONFIG.toml or PROGRAM.pd.")
    ] = "auto"

    def make(self, seed: int) -> "Classifier":
        from hetnet.models import make_model

        return make_model(self.model, seed)
