// Decisions leave one by one, in order, while the reviewer reads on. The server counts a repeat once,
// so one that got no answer is simply sent again.

import { post } from "../api.js";
import { say } from "../frame/messages.js";
import { checking, keep, watchChecking } from "./state.js";

let sending = null;

/** A letter is { path, body, name, words }; its `words` say what was decided. */
export function send(letter) {
  const refused = checking().refused.filter(({ body }) => body.entity !== letter.body.entity);
  keep({ outbox: [...checking().outbox, letter], refused });
}

/** Resolves once every letter has an answer. */
export async function sent() {
  while (sending) await sending;
}

async function deliver() {
  for (let letter; (letter = checking().outbox[0]); ) {
    let refusal = [];
    try {
      await post(letter.path, letter.body, { repeat: true });
      say(`${letter.words}: ${letter.name}`);
    } catch (error) {
      refusal = [{ ...letter, cause: error.message }];
    }
    const { outbox, refused } = checking();
    keep({ outbox: outbox.filter((other) => other !== letter), refused: [...refused, ...refusal] });
  }
}

watchChecking("outbox", (outbox) => {
  if (outbox.length) sending ??= deliver().finally(() => (sending = null));
});

addEventListener("beforeunload", (event) => checking()?.outbox.length && event.preventDefault());
