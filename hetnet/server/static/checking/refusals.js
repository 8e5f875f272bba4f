// Decisions that the server would not take. Each stays in sight until the reviewer has dealt with it.

import { button, element, fill } from "../dom.js";
import { attempt } from "../frame/messages.js";
import { send } from "./outbox.js";
import { checking, edit, keep, watchChecking } from "./state.js";

/** The job's `look(body)` gives the record as it is now, and `standing(record)` words its decision. */
export function refusalsView(job, { open, onChange }) {
  const panel = element("div", { class: "refusals", role: "alert" });

  function drop(letter, then) {
    return attempt(() => {
      keep({ refused: checking().refused.filter((other) => other !== letter) });
      then?.();
      onChange();
    });
  }

  function card(letter, record) {
    const { body, name, words, cause, draft } = letter;
    const isConflict = record && record.version !== body.version;
    const reopen = () => {
      edit({ ...record, offered: body.offered }, draft);
      open({ iri: record.iri, offered: body.offered });
    };
    const again = () => send({ ...letter, body: isConflict ? { ...body, version: record.version } : body });
    const theirs = isConflict ? `${job.standing(record)} Yours was “${words}”.` : cause;
    return element(
      "div",
      { class: "failure" },
      element("p", { dir: "auto" }, element("b", {}, `Not saved: ${name}`), element("br"), theirs),
      element(
        "div",
        { class: "row" },
        button(isConflict ? "Leave it so" : "Discard", drop(letter)),
        button(isConflict ? "Save mine instead" : "Try again", drop(letter, again)),
        record && button("Open it", drop(letter, reopen)),
      ),
    );
  }

  async function draw(refused) {
    const own = refused.filter(({ view }) => view === job.name);
    const records = await Promise.all(own.map(({ body }) => body.entity && job.look(body).catch(() => null)));
    if (refused === checking().refused)
      fill(
        panel,
        own.map((letter, place) => card(letter, records[place])),
      );
  }

  watchChecking("refused", draw);
  draw(checking().refused);
  return panel;
}
