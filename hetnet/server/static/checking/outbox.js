// Decisions leave one by one, in order, while the reviewer reads on. The server counts a repeat once,
// so one that got no answer is simply sent again.

import { post } from "../api.js";
import { say } from "../frame/messages.js";
import { checking, keep, watchChecking } from "./state.js";

let sending = null;

/** A letter is { path, body, name, words }; its `words` say what was decided. */
export function send(letter) {
  const { outbox, refused } = checking();
  const replaced = refused.find(({ body }) => body.entity === letter.body.entity);
  keep({ outbox: [...outbox, letter], refused: replaced ? refused.filter((other) => other !== replaced) : refused });
}

/** Resolves once every letter has an answer. */
export async function sent() {
  while (sending) await sending;
}

async function deliver() {
  for (let letter; (letter = checking().outbox[0]);) {
    try {
      await post(letter.path, letter.body, { repeat: true });
      say(`${letter.words}: ${letter.name}`);
    } catch (error) {
      keep({ refused: [...checking().refused, { ...letter, cause: error.message }] });
    }
    keep({ outbox: checking().outbox.filter((other) => other !== letter) });
  }
}

watchChecking("outbox", (outbox) => {
  if (outbox.length) sending ??= deliver().finally(() => (sending = null));
});

addEventListener("beforeunload", (event) => checking()?.outbox.length && event.preventDefault());
