// Modal dialogs. The browser keeps the focus in one, and gives it back afterwards.

import { button, element, field, newId } from "../dom.js";

/** Resolves, on closing, to the value of the submit button that was pressed, or to "". */
export function showDialog(title, ...children) {
  const name = element("h2", { id: newId(), dir: "auto" }, title);
  const form = element("form", { method: "dialog", class: "stack" }, name, children);
  const dialog = element("dialog", { "aria-labelledby": name.id }, form);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input[autofocus]")?.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
    // The event "close" waits for the next frame, and a quick key would come before the answer.
    form.onsubmit = (event) => {
      if (event.target !== form || event.defaultPrevented) return;
      event.preventDefault();
      dialog.close(event.submitter?.value ?? "");
      dialog.onclose();
    };
  });
}

/** Ask for one value. The answer is null if the dialog is dismissed, which `optional` allows. */
export async function ask(question) {
  const { title, help, label, type = "text", value = "", length = 100 } = question;
  const { action = "Continue", optional = true, offers = [] } = question;
  const rules = { required: true, pattern: ".*\\S.*", maxlength: length };
  const list = element("datalist", { id: newId() }, offers.map((offer) => element("option", { value: offer })));
  const input = element("input", { type, value, autofocus: true, dir: "auto", list: offers.length > 0 && list.id, ...rules });
  const buttons = [optional && cancel(), element("button", { class: "primary", value: "given" }, action)];
  const given = await showDialog(title, field(label, input, help), list, element("div", { class: "row end" }, buttons));
  if (given) return input.value.trim();
  return optional ? null : ask(question);
}

export async function confirm({ title, help, action, danger = false }) {
  const agree = element("button", { class: danger ? "danger" : "primary", value: "yes" }, action);
  const buttons = element("div", { class: "row end" }, cancel(), agree);
  return Boolean(await showDialog(title, element("p", {}, help), buttons));
}

const cancel = () => button("Cancel", ({ target }) => target.closest("dialog").close());
