"""Going through a queue in the terminal."""

import textwrap

from hetnet.cli.figures import forecast_in_words
from hetnet.cli.review.options import measure_of
from hetnet.cli.terminal import plain, text_width
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.graph import Class
from hetnet.review import Conflict, Item, Review
from hetnet.review.choices import similar_classes, split_labels
from hetnet.review.reasons import excerpt

_KEYS = """a accept   2 or 1 3: choose by number   c NAME | NAME: correct   n no class fits
/WORDS search the classes   e explain   s skip   u undo   t train again   q quit"""
_CHOICES = 5
# Characters: room for a long abstract, though not for a book.
_TEXT = 5000


class Dialogue:
    """One reviewer's questions and answers. Each decision is on disk before the next question."""

    def __init__(self, review: Review, reviewer: str, queue: str, new_classes: bool) -> None:
        self.review, self.reviewer, self.queue, self.new = review, reviewer, queue, new_classes
        self._choices: list[Class] = []
        self._made = 0

    def run(self, limit: int | None = None) -> None:
        review = self.review
        for warning in review.progress().warnings:
            notice(warning)
        print(_KEYS)
        try:
            while limit is None or self._made < limit:
                item = review.next(self.reviewer, self.queue)
                if item is None:
                    print("\nNothing is left for you in this queue.")
                    break
                self._show(item)
                while not self._answered(item):
                    pass
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            review.release(self.reviewer)
        print(f"{self._status()}\nThe decisions are in {review.log.path}.")

    def _status(self) -> str:
        progress = self.review.progress()
        return (
            f"{progress.total - progress.remaining:,} of {progress.total:,} checked, "
            f"{progress.corrected:,} corrected. "
            f"Expected {forecast_in_words(progress.expected, measure_of(self.review))}."
        )

    def _show(self, item: Item) -> None:
        width = text_width()
        print(f"\n{'─' * width}\n{self._status()}\n")
        for text in dict.fromkeys([item.name, item.entity, excerpt(item.X, _TEXT)]):
            if text:
                print(textwrap.fill(plain(text), width))
        scores = {found.label: found.score for found in item.suggestions}
        self._choices = list(dict.fromkeys([*item.labels, *list(scores)[:_CHOICES]]))
        print()
        for number, label in enumerate(self._choices, 1):
            mark = "*" if label in item.labels else " "
            print(f"{mark} {number}  {scores.get(label, 0):.2f}  {plain(label.name)}")
        if item.in_training:
            print("\n* is its training label. The scores come from the other entities.")
        elif not item.labels:
            print("\nNo class is proposed.")
        else:
            print(f"\n* is proposed, with certainty {item.certainty:.2f}.")
        for reason in self.review.reasons(item):
            print(
                textwrap.fill(plain(reason), width, initial_indent="  ", subsequent_indent="    ")
            )

    def _answered(self, item: Item) -> bool:
        answer = input("> ").strip()
        try:
            return self._obey(item, answer)
        except Conflict as error:
            print(f"Not recorded: {plain(error.problem)}.")
            return True
        except InputError as error:
            print(plain(error))
            return False

    def _obey(self, item: Item, answer: str) -> bool:
        """Whether to move on."""
        review, (key, _, rest) = self.review, answer.partition(" ")
        numbers = answer.replace(",", " ").split()
        match key.lower(), rest.strip():
            case ("a" | "accept" | "y", ""):
                return self._decide(item, [label.id for label in item.labels])
            case ("c" | "correct", names) if names:
                return self._decide(item, split_labels(names, review.classes))
            case ("n" | "none", ""):
                return self._decide(item, [])
            case _ if numbers and all(number.isdecimal() for number in numbers):
                by_number = {str(n): label.id for n, label in enumerate(self._choices, 1)}
                if not by_number.keys() >= set(numbers):
                    raise InputError(f"The numbers run from 1 to {len(by_number)}.")
                return self._decide(item, [by_number[number] for number in numbers])
            case ("s" | "skip", ""):
                review.skip(item.iri, self.reviewer)
                return True
            case ("u" | "undo", ""):
                undone = review.undo(self.reviewer)
                print(f"Undone: {plain(undone.entity)}" if undone else "There is nothing to undo.")
                self._made -= undone is not None and undone.action != "skip"
                return undone is not None
            case ("t" | "train", ""):
                review.train_again()
                print("Trained again, for this sitting; hetnet review retrain saves a model.")
                return True
            case ("e" | "explain", ""):
                print("\n".join(map(plain, str(review.explain(item.iri)).splitlines())))
            case ("q" | "quit", ""):
                raise EOFError
            case _ if answer.startswith("/"):
                self._search(answer[1:])
            case _:
                print(_KEYS)
        return False

    def _decide(self, item: Item, labels: list[str]) -> bool:
        self.review.correct(
            item.iri, labels, self.reviewer, new_classes=self.new, version=item.version
        )
        self._made += 1
        return True

    def _search(self, words: str) -> None:
        found = self.review.search(words)
        self._choices = list(dict.fromkeys([*self._choices, *found]))
        for label in found:
            print(f"  {self._choices.index(label) + 1}  {plain(label.name)}")
        if not found:
            close = " or ".join(c.name for c in similar_classes(self.review.classes, words, 3))
            print(plain("No class has such a name." + f" Did you mean {close}?" * bool(close)))
