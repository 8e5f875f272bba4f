// A panel that shows the answer to its latest request, or why there is none: never an earlier one.

import { Failure } from "../api.js";
import { button, element, fill } from "../dom.js";
import { watch } from "../store.js";

/** Makes load(fetchAnswer, draw), which fills the panel with draw(answer) and says whether it did. */
export function loader(panel) {
  let turn = 0;
  let retry = null;

  async function load(fetchAnswer, draw) {
    const mine = ++turn;
    retry = null;
    panel.setAttribute("aria-busy", "true");
    try {
      const answer = await fetchAnswer();
      if (mine !== turn) return false;
      fill(panel, draw(answer));
      return true;
    } catch (error) {
      if (mine !== turn) return false;
      if (!(error instanceof Failure)) console.error(error);
      const again = () => load(fetchAnswer, draw);
      if (error.status === 0) retry = again;
      const cause = element("p", { role: "alert" }, error.message);
      fill(panel, element("div", { class: "failure" }, cause, button("Try again", again)));
      return false;
    } finally {
      if (mine === turn) panel.setAttribute("aria-busy", "false");
    }
  }

  load.cancel = () => {
    turn++;
    retry = null;
    panel.setAttribute("aria-busy", "false");
  };
  // A view that refreshes itself on reconnecting goes first, and its request takes this one's place.
  watch("online", (online) => online && setTimeout(() => retry?.()));
  return load;
}
