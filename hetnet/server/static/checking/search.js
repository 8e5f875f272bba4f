// The search of the classes, which can also add one: a combobox.

import { get, latestOnly } from "../api.js";
import { element, fill } from "../dom.js";
import { attempt } from "../frame/messages.js";

const MOST = 6;

/** Hits come first. A similar name or a new class is never taken by Enter alone. */
async function choicesFor(typed) {
  const text = typed.trim().split(/\s+/).join(" ");
  const hits = await get("vocabulary", { text, limit: MOST });
  const similar = text && !hits.length ? await get("vocabulary", { text, limit: 3, similar: true }) : [];
  const isKnown = hits.some(({ id, name, synonyms }) =>
    [id, name, ...synonyms].some((one) => one.toLowerCase() === text.toLowerCase()),
  );
  const detail = (label) =>
    hits.some((other) => other !== label && other.name === label.name)
      ? label.id
      : label.synonyms.slice(0, 4).join(" · ");
  return [
    ...hits.map((label) => ({ label, words: label.name, detail: detail(label), isHit: true })),
    ...(text && !isKnown
      ? [
          {
            label: { id: text, name: text, isNew: true },
            words: `Add “${text}” as a new class`,
            detail: !hits.length && "No class has this name. Press ↓ and Enter.",
          },
        ]
      : []),
    ...similar.map((label) => ({ label, words: `Did you mean ${label.name}?` })),
  ];
}

export function searchView({ onPick, onLeave }) {
  const list = element("ul", { id: "class-matches", role: "listbox", "aria-label": "Classes", hidden: true });
  const input = element("input", {
    type: "text",
    role: "combobox",
    dir: "auto",
    maxlength: 200,
    autocomplete: "off",
    placeholder: "Find or add a class (/)",
    "aria-label": "Find or add a class",
    "aria-controls": list.id,
    "aria-expanded": "false",
    "aria-autocomplete": "list",
  });
  const latest = latestOnly();
  let choices = [];
  let active = -1;
  let searching = Promise.resolve();

  function open(wanted) {
    list.hidden = !wanted;
    input.ariaExpanded = String(wanted);
    activate(wanted && choices[0].isHit ? 0 : -1);
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((row, at) => (row.ariaSelected = String(at === place)));
    if (place < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", `class-match-${place}`);
    list.children[place].scrollIntoView({ block: "nearest" });
  }

  function pick({ label: { id, name, isNew } }) {
    clear();
    onPick({ id, name, isNew });
  }

  function clear() {
    input.value = "";
    open(false);
  }

  function row(choice, place) {
    const attributes = { id: `class-match-${place}`, role: "option", dir: "auto", onclick: () => pick(choice) };
    return element("li", attributes, choice.words, choice.detail && element("small", {}, choice.detail));
  }

  function show(found) {
    choices = found;
    fill(list, found.map(row));
    open(found.length > 0 && document.activeElement === input);
  }

  const search = attempt(() => {
    // If this search fails, Enter must not take a hit of the one before.
    activate(-1);
    return latest(choicesFor(input.value), show);
  });
  input.oninput = input.onclick = () => (searching = search());
  input.onblur = () => open(false);
  // Without this the input would lose the focus, and close the list, before the click lands.
  list.onmousedown = (event) => event.preventDefault();
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && !["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (event.key === "Escape") return onLeave();
    // A fast typist's Enter must choose among the matches of all that was typed.
    await searching;
    if (list.hidden) searching = search();
    else if (step) activate(active < 0 ? 0 : (active + step + choices.length) % choices.length);
    else if (active >= 0) pick(choices[active]);
  };
  return { node: element("div", { class: "search" }, input, list), focus: () => input.focus(), clear };
}
