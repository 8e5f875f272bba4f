// Deleted projects, which wait here until they are restored or deleted for good.

import { post } from "../api.js";
import { button, element } from "../dom.js";
import { ask } from "../frame/dialogs.js";
import { attempt, say } from "../frame/messages.js";

export function trashView(projects, changed) {
  const rows = projects.map((project) => row(project, changed));
  return element("section", { class: "trash stack" }, element("h2", { class: "eyebrow" }, "Trash"), element("ul", {}, rows));
}

function row({ id, name }, changed) {
  const path = `trash/${encodeURIComponent(id)}`;
  const restore = attempt(async () => {
    await post(`${path}/restore`);
    say(`Restored: ${name}`);
    await changed();
  });
  const erase = attempt(async () => {
    const help = `The files and decisions of “${name}” cannot be brought back.`;
    const question = { title: "Delete for good?", label: "Type the project's name", help, length: 200 };
    const typed = await ask({ ...question, action: "Delete for good" });
    if (!typed) return;
    await post(`${path}?${new URLSearchParams({ name: typed })}`, undefined, { method: "DELETE" });
    await changed();
  });
  const action = (label, run) => button(label, run, { class: "link", "aria-label": `${label}: ${name}` });
  const actions = element("div", { class: "row" }, action("Restore", restore), action("Delete for good", erase));
  return element("li", { class: "spread" }, element("span", { dir: "auto" }, name), actions);
}
