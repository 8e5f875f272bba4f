// Elements are made here and filled only with text nodes, so no data is ever read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) made.style.setProperty(name, value);
    else made.setAttribute(name, value);
  }
  return fill(made, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

export const count = (number) => number.toLocaleString("en");
export const signed = (number) => (number <= -0.005 ? "−" : "+") + Math.abs(number).toFixed(2);
export const relationName = (name) => name.replace(/^\^(.*)/, "$1 (incoming)");

/** Rounding must not turn a high score into a promise. */
export function percent(share, digits = 0) {
  const shown = share < 1 ? Math.min(100 * share, 100 - 10 ** -digits) : 100;
  return `${shown.toFixed(digits)}%`;
}

export function bar(size) {
  const kind = size < 0 ? "bar against" : "bar";
  return element("span", { class: kind, "--size": Math.abs(size), "aria-hidden": "true" });
}

let fading;

/** Show a message for a moment; a screen reader reads it out. */
export function say(message) {
  const toast = byId("said");
  toast.textContent = message;
  toast.classList.add("fresh");
  clearTimeout(fading);
  fading = setTimeout(() => toast.classList.remove("fresh"), 3500);
}

/** Wrap something the user does, so that a failure is shown until the next attempt. */
export function attempt(action) {
  return async (...values) => {
    byId("error").textContent = "";
    try {
      await action(...values);
    } catch (error) {
      byId("error").textContent = error.message;
    }
  };
}

/** Makes a function that drops the answer to a request which a later one has overtaken. */
export function latestOnly() {
  let latest;
  return async (request, use) => {
    latest = request;
    const answer = await request;
    if (latest === request) use(answer);
  };
}

/** Ask for one value. The answer is null if the dialog is dismissed. */
export function ask({ title, help, label, type = "text", value = "", length = 100 }) {
  const [dialog, input] = [byId("ask"), byId("ask-value")];
  byId("ask-title").textContent = title;
  byId("ask-help").textContent = help;
  byId("ask-label").textContent = label;
  Object.assign(input, { type, value, maxLength: length });
  dialog.returnValue = "";
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? input.value.trim() : null);
  });
}
