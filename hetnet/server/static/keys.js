// The keyboard shortcuts of the review. They can be turned off, for speech input.

import { byId } from "./dom.js";

const KEY = "hetnet-no-shortcuts";
const CONTROLS = new Map(
  Object.entries({ enter: "save", a: "save", s: "skip", "/": "search", c: "search" }),
);

export function startKeys() {
  const wanted = byId("use-keys");
  wanted.checked = !localStorage.getItem(KEY);
  wanted.onchange = () => localStorage.setItem(KEY, wanted.checked ? "" : "yes");
  byId("show-keys").onclick = () => byId("keys").showModal();
  addEventListener("keydown", (event) => {
    const control = wanted.checked && isShortcut(event) && controlOf(event.key.toLowerCase());
    if (!control) return;
    event.preventDefault();
    if (control.id === "search") control.focus();
    else control.click();
  });
  // A key that is held down must not press the focused button for one entity after another.
  byId("view-review").addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });
}

function isShortcut({ target, key, repeat, ctrlKey, metaKey, altKey }) {
  if (repeat || ctrlKey || metaKey || altKey || byId("view-review").hidden) return false;
  if (target.closest("dialog, select, textarea, [type=text]")) return false;
  return key !== "Enter" || !target.closest("a, button, summary");
}

function controlOf(key) {
  if (key === "u") return byId("undo");
  if (key === "?") return byId("show-keys");
  if (byId("workspace").hidden) return null;
  if (/^\d$/.test(key)) return byId("options").querySelector(`[aria-keyshortcuts="${key}"]`);
  return CONTROLS.has(key) && byId(CONTROLS.get(key));
}
