// The fields that a labelling job leaves out.

import { element, fill } from "../dom.js";
import { watchPart } from "../store.js";

const HELP = "The model does not see a ticked field. Tick those that were filled in with the labels, or that new records will lack.";

/** `value(learned)` gives their names, but for the field that is learned. */
export function hidingView(job) {
  const list = element("div", { class: "hiding" });
  const group = element("fieldset", {}, element("legend", { class: "quiet" }, HELP), list);
  const view = element("details", { open: Boolean(job?.hide?.length) }, element("summary", {}, "Leave fields out"), group);
  const ticked = () => [...list.querySelectorAll(":checked")].map(({ value }) => value);

  watchPart(
    ({ reading }) => reading?.fields ?? [],
    (names) => {
      const hidden = list.firstChild ? ticked() : (job?.hide ?? []);
      const box = (value) => element("input", { type: "checkbox", value, checked: hidden.includes(value) });
      fill(list, names.map((name) => element("label", { class: "tick" }, box(name), element("bdi", {}, name))));
    },
  );
  return { view, value: (learned) => ticked().filter((name) => name !== learned) };
}
