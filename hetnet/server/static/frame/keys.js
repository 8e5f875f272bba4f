// The keyboard shortcuts of the view on screen. They can be turned off, for speech input.

import { byId, element } from "../dom.js";
import { showDialog } from "./dialogs.js";
import { attempt } from "./messages.js";

const OFF = "hetnet-no-shortcuts";
const TYPING = "textarea, input:not([type=radio], [type=checkbox], [type=file], [type=range])";
const PRESSABLE = "a, button, summary, [type=file]";
const STEPPING = "select, [type=radio], [type=range]";
const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", " ": "Space" };
const HELP = { keys: ["?"], label: "This list", run: showKeys };
let shortcuts = [HELP];
// The control that has the focus only because it was clicked. Its user does not mean keys for it.
let clicked = null;

export function useKeys(keys) {
  shortcuts = [...keys, HELP];
}

export function startKeys() {
  addEventListener("pointerdown", ({ target }) => (clicked = target.closest(PRESSABLE)), true);
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = null;
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape" && event.target.matches(TYPING)) return byId("main").focus();
    // A key that is held down must not decide one record after another.
    if (event.repeat && event.key === "Enter" && !event.target.matches(TYPING)) return event.preventDefault();
    if (localStorage.getItem(OFF) || belongsToControl(event)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const shortcut = shortcuts.find(({ keys, when }) => keys.includes(key) && (when?.() ?? true));
    if (!shortcut) return;
    event.preventDefault();
    if (!event.repeat) attempt(shortcut.run)(key);
  });
}

function belongsToControl({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || target.matches(TYPING)) return true;
  if (key.startsWith("Arrow")) return target.matches(STEPPING);
  if (key === " " && target.matches("select, input")) return true;
  return (key === "Enter" || key === " ") && target.matches(PRESSABLE) && target !== clicked;
}

export function showKeys() {
  const sign = (key) => element("kbd", {}, SIGNS[key] ?? (key.length === 1 ? key.toUpperCase() : key));
  const signs = (keys) =>
    keys.length > 3 ? [sign(keys[0]), " to ", sign(keys.at(-1))] : keys.map((key, i) => [i && " or ", sign(key)]);
  const rows = shortcuts.map(({ keys, label }) => [element("dt", {}, signs(keys)), element("dd", {}, label)]);
  const onchange = ({ target }) => localStorage.setItem(OFF, target.checked ? "" : "yes");
  const wanted = element("input", { type: "checkbox", checked: !localStorage.getItem(OFF), onchange });
  return showDialog(
    "Keyboard shortcuts",
    element("dl", { class: "keys" }, rows),
    element("p", { class: "quiet" }, "In a text box, press Esc first."),
    element(
      "div",
      { class: "spread" },
      element("label", { class: "tick" }, wanted, "Use these shortcuts"),
      element("button", { class: "primary", autofocus: true }, "Close"),
    ),
  );
}
