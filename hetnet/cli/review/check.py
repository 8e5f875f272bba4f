"""hetnet review check"""

from typing import Annotated

from typer import Option

from hetnet.cli.command import grouped
from hetnet.cli.options import Input, ModelFile
from hetnet.cli.review.options import (
    NewClasses,
    Queue,
    Reviewer,
    Scope,
    reviewer_name,
)


@grouped
def check(
    model_file: ModelFile,
    scope: Scope,
    reading: Input,
    reviewer: Reviewer = None,
    queue: Queue = "uncertain",
    count: Annotated[int | None, Option(metavar="N", min=1, help="Stop after N decisions.")] = None,
    new_classes: NewClasses = False,
) -> None:
    """Go through a queue in the terminal. This is the default command.

    \b
    Example:
      hetnet review library.hetnet --queue random --count 50
    """
    from hetnet.cli.review.dialogue import Dialogue

    name = reviewer_name(reviewer)
    with scope.review(model_file, reading, writing=True) as review:
        Dialogue(review, name, queue, new_classes).run(count)
