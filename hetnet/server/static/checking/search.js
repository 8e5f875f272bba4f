// The search of the vocabulary: a combobox.

import { get, latestOnly } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { attempt } from "../frame/messages.js";

export function startSearch(onPick) {
  const [input, list, latest] = [byId("search"), byId("matches"), latestOnly()];
  let matches = [];
  let active = 0;
  let searching = Promise.resolve();

  function open(wanted) {
    list.hidden = !wanted;
    input.ariaExpanded = String(wanted);
    if (!wanted) input.removeAttribute("aria-activedescendant");
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((row, i) => (row.ariaSelected = String(i === place)));
    input.setAttribute("aria-activedescendant", `match-${place}`);
    list.children[place].scrollIntoView({ block: "nearest" });
  }

  function pick(label) {
    input.value = "";
    open(false);
    onPick(label);
  }

  function row(label, place) {
    const namesake = matches.some((other) => other !== label && other.name === label.name);
    const detail = namesake ? label.id : label.synonyms.slice(0, 4).join(" · ");
    const attributes = { id: `match-${place}`, role: "option", onclick: () => pick(label) };
    return element("li", attributes, label.name, detail && element("small", {}, detail));
  }

  function show(found) {
    matches = found;
    const none = { id: "match-0", role: "option", "aria-disabled": "true", class: "quiet" };
    fill(list, found.length ? found.map(row) : element("li", none, "No class matches"));
    open(document.activeElement === input);
    if (!list.hidden) activate(0);
  }

  const search = attempt(() => latest(get("vocabulary", { text: input.value, limit: 8 }), show));
  input.oninput = input.onclick = () => (searching = search());
  input.onblur = () => open(false);
  // Without this the input would lose the focus, and close the list, before the click lands.
  list.onmousedown = (event) => event.preventDefault();
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && !["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (event.key === "Escape") return byId("save").focus();
    // A fast typist's Enter must choose among the matches of all that was typed.
    await searching;
    if (list.hidden) searching = search();
    else if (step && matches.length) activate((active + step + matches.length) % matches.length);
    else if (matches.length) pick(matches[active]);
  };
}
