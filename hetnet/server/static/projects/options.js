// How the files are read. It opens by itself when reading fails.

import { element, field, fill, table } from "../dom.js";
import { attempt } from "../frame/messages.js";
import { changeProject } from "../frame/project.js";
import { state, watchPart } from "../store.js";
import { reworded } from "./advice.js";

const ROLES = ["id", "text", "link", "number", "vector", "type", "identifier", "ignore"];

export function optionsView() {
  const form = element("form", { class: "stack" });
  const view = element("details", { class: "card how-read" }, element("summary", {}, "How the files are read"), form);
  watchPart(
    ({ project, reading }) => [project.options, reading?.columns ?? []],
    ([options, columns]) => fill(form, controls(options, columns)),
  );
  watchPart(
    ({ project }) => !project.is_read && project.training.error,
    (failed) => (view.open ||= Boolean(failed)),
  );
  form.onsubmit = attempt(async (event) => {
    event.preventDefault();
    view.firstChild.focus();
    await changeProject("PATCH", "project", { options: chosen(form) });
  });
  return view;
}

function controls(options, columns) {
  const tick = (name, label) =>
    element("label", { class: "tick" }, element("input", { type: "checkbox", name, checked: options[name] }), label);
  const text = (name, value = options[name]) => element("input", { name, value, placeholder: "Found by itself", maxlength: 50 });
  // A role that made the reading fail must still be there to take back.
  const unread = Object.keys(options.columns).filter((name) => !columns.some((column) => column.name === name));
  const rows = [...columns, ...unread.map((name) => ({ name }))].map(({ name, role, reason }) => {
    const given = options.columns[name];
    const roles = [...new Set([...ROLES, given ?? ROLES[0]])].map((one) => element("option", { selected: one === given }, one));
    const usual = element("option", { value: "" }, given ? "as hetnet finds" : `${role} (found)`);
    const menu = element("select", { "data-column": name, "aria-label": `The role of ${name}` }, usual, roles);
    return [[element("bdi", {}, name), element("p", { class: "quiet" }, reworded(reason ?? ""))], menu];
  });
  return [
    tick("skip_bad", "Skip records that cannot be read"),
    tick("papers", "Tables hold papers, whose duplicates are to be merged"),
    tick("exact_labels", "Take labels exactly as written"),
    element(
      "div",
      { class: "columns" },
      field("Encoding", text("encoding"), "If letters look wrong: for example cp1252 or shift_jis."),
      field("Language of the text", text("language"), "For example en or de."),
      field("Means no label", text("missing", options.missing.join("; ")), "For example: -1; unknown"),
      field("Between the labels in a cell", text("label_separator"), "For example a comma, or the word none."),
    ),
    rows.length && table(["Column", "Read as"], rows),
    element("div", {}, element("button", {}, "Read again")),
  ];
}

function chosen(form) {
  const { skip_bad: skipBad, papers, encoding, language, missing, exact_labels: exact, label_separator: separator } = form.elements;
  const menus = [...form.querySelectorAll("select")].filter(({ value }) => value);
  return {
    ...state.project.options,
    skip_bad: skipBad.checked,
    papers: papers.checked,
    encoding: encoding.value.trim() || null,
    language: language.value.trim() || null,
    missing: missing.value.split(";").map((mark) => mark.trim()).filter(Boolean),
    label_separator: separator.value.trim() || separator.value || null,
    exact_labels: exact.checked,
    columns: Object.fromEntries(menus.map(({ dataset, value }) => [dataset.column, value])),
  };
}
