// The project's name, its folder and its export.

import { element, field, fill, heading } from "../dom.js";
import { attempt, say } from "../frame/messages.js";
import { changeProject } from "../frame/project.js";
import { state, watchPart } from "../store.js";

export function create(root) {
  root.classList.add("narrow");
  const name = element("input", { required: true, pattern: ".*\\S.*", maxlength: 200, dir: "auto" });
  const onsubmit = attempt(async (event) => {
    event.preventDefault();
    await changeProject("PATCH", "project", { name: name.value });
    say("Renamed.");
  });
  watchPart(({ project }) => project.name, (value) => (name.value = value));
  fill(
    root,
    heading("Settings"),
    element("form", { class: "card", onsubmit }, field("The project's name", name), element("button", {}, "Rename")),
    element(
      "div",
      { class: "card" },
      element("h2", {}, "Keep a copy, or move it"),
      element("p", {}, "The export is one ZIP file with the files, the decisions and the model. Import it in the list of projects on any computer."),
      element("a", { class: "button", href: "api/project/export", download: "" }, "Export the project"),
      element("p", { class: "quiet" }, "All is saved as you work, in ", element("code", {}, state.project.folder), "."),
    ),
  );
}
