"""Screening in the terminal."""

import textwrap

from hetnet.cli.screen.figures import status_in_words
from hetnet.cli.terminal import plain, text_width
from hetnet.core.errors import InputError
from hetnet.review import Screening
from hetnet.review.log_file import LogError

_KEYS = """y include   n exclude   n REASON: with a reason   m maybe, for later   u undo   q quit
Add // NOTE to any decision."""
# Characters: room for a long abstract, though not for a book.
_TEXT = 8000


class Dialogue:
    """One reviewer's questions and answers. Each decision is on disk before the next question."""

    def __init__(self, screening: Screening, reviewer: str, settling: bool) -> None:
        self.screening, self.reviewer, self.settling = screening, reviewer, settling
        self._passed: set[str] = set()
        # What this sitting has decided, so that undo goes back to it.
        self._made: list[str] = []
        self._again: list[str] = []

    def run(self) -> None:
        screening = self.screening
        print(_KEYS)
        try:
            while ids := self._next():
                self._show(ids[0])
                while not self._answered(ids[0]):
                    pass
            print("\nNo conflict is left to ask about." if self.settling else "\nNothing is left.")
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            screening.log.release(self.reviewer)
        print(f"{self._status()}\nThe decisions are in {screening.log.path}.")

    def _next(self) -> list[str]:
        if self._again:
            return [self._again.pop()]
        if self.settling:
            return [id for id in self.screening.conflicts() if id not in self._passed]
        return self.screening.next(1, self.reviewer)

    def _status(self) -> str:
        if self.settling:
            return f"Conflicts left: {len(self.screening.conflicts()):,}."
        status = self.screening.status(self.reviewer)
        # Until then, the count would tell of the others' work.
        if status.test.passes and (left := self.screening.read_by_others(self.reviewer)):
            return f"{status_in_words(status)} First come {left:,} that only others have read."
        return status_in_words(status)

    def _show(self, id: str) -> None:
        width, record = text_width(), self.screening.record(id)
        print(f"\n{'─' * width}\n{textwrap.fill(self._status(), width)}")
        details = (record[key] for key in ("year", "journal", "doi"))
        paragraphs = [
            record["title"] or "(no title)",
            " · ".join(filter(None, [record["authors"][:200], *details, f"id {id}"])),
            record["abstract"][:_TEXT] or "(no abstract)",
            record["keywords"] and f"Keywords: {record['keywords'][:_TEXT]}",
        ]
        for vote in self.screening.votes(id):
            if self.settling or vote.reviewer == self.reviewer:
                said = filter(None, (vote.decision, vote.reason, vote.note))
                paragraphs.append(f"{vote.reviewer}: {' // '.join(said)}")
        for text in filter(None, paragraphs):
            print(f"\n{textwrap.fill(plain(text), width)}")

    def _answered(self, id: str) -> bool:
        answer = input("> ")
        try:
            return self._obey(id, answer)
        except LogError:
            raise
        except InputError as error:
            print(plain(error))
            return False

    def _obey(self, id: str, answer: str) -> bool:
        """Whether to move on."""
        screening, name = self.screening, self.reviewer
        command, _, note = (part.strip() for part in answer.partition("//"))
        key, _, reason = (part.strip() for part in command.partition(" "))
        decide = screening.settle if self.settling else screening.decide
        match key.lower(), reason:
            case ("y" | "yes" | "include", ""):
                decide(id, True, name, note=note)
            case ("n" | "no" | "exclude", _):
                decide(id, False, name, reason=reason, note=note)
            case ("m" | "maybe", "") if self.settling:
                self._passed.add(id)
                return True
            case ("m" | "maybe", ""):
                screening.maybe(id, name, note=note)
            case ("u" | "undo", ""):
                undone = screening.undo(name)
                print(f"Undone: {plain(undone.name)}" if undone else "There is nothing to undo.")
                self._again = [self._made.pop()] if self._made else []
                return undone is not None
            case ("q" | "quit", ""):
                raise EOFError
            case _:
                print(_KEYS)
                return False
        self._made.append(id)
        return True
