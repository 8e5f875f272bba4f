// Decisions leave one by one, in order, while the reviewer reads on. The server counts a repeat once,
// so one that got no answer is simply sent again.

import { post } from "../api.js";
import { counted } from "../format.js";
import { complainAfterReload, say } from "../frame/messages.js";
import { lookAtProject } from "../frame/project.js";
import { state, watch } from "../store.js";
import { copiesOf, newLetterId } from "./copies.js";
import { checking, keep, letters, watchChecking } from "./state.js";

let sending = null;

const log = () => state.project.training.log;
const next = () => state.project?.ready && checking().outbox[0];

/** A letter is { path, body, name, words }; its `words` say what was decided. */
export function send(letter) {
  const { outbox, refused } = checking();
  const replaced = refused.find(({ body }) => body.entity === letter.body.entity);
  keep({
    outbox: [...outbox, { ...letter, id: newLetterId(), log: log() }],
    refused: replaced ? refused.filter((other) => other !== replaced) : refused,
  });
}

/** Resolves once every letter has an answer. */
export async function sent() {
  while (sending) await sending;
}

async function deliver() {
  for (let letter; (letter = next());) {
    let refusal = [];
    try {
      await post(letter.path, letter.body, { repeat: true, headers: { "Hetnet-Log": letter.log } });
      say(`${letter.words}: ${letter.name}`);
    } catch (error) {
      if (error.status === 412) await lookAtProject().catch(() => {});
      refusal = [{ ...letter, cause: error.message }];
    }
    // The letter of an earlier job waits with that job.
    if (letter.log !== log()) continue;
    const { outbox, refused } = checking();
    keep({ outbox: outbox.filter(({ id }) => id !== letter.id), refused: refusal.length ? [...refused, ...refusal] : refused });
  }
}

function start() {
  if (next()) sending ??= deliver().finally(() => (sending = null));
}

/** Take over what a tab of this reviewer had not sent when it was closed. */
function adopt() {
  if (!state.project) return;
  const own = new Set(letters(checking()).map(({ id }) => id));
  const left = copiesOf(log(), state.reviewer).filter(({ id }) => !own.has(id));
  if (left.length) keep({ outbox: [...checking().outbox, ...left] });
}

watchChecking("outbox", start);
watch("project", start);
watch("reviewer", adopt);
watch("checking", (now, before) => {
  if (!before || now.place === before.place) return;
  const { length } = letters(before);
  const unsaved = `The job was changed before ${counted(length, "decision")} of yours could be saved.`;
  if (length) complainAfterReload(`${unsaved} This browser keeps that work, and sends it if that job is chosen again.`);
  adopt();
});

addEventListener("beforeunload", (event) => checking()?.outbox.length && event.preventDefault());
