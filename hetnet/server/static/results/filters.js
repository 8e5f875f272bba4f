// The search box and the filters of Records.

import { element, field, fill } from "../dom.js";
import { count } from "../format.js";
import { CERTAINTIES, isScreening } from "./place.js";

const PAUSE_MS = 250;
const ORIGINS = { model: "The model's guess", person: "Checked by a person", given: "Came with the file" };

export const options = (names) => Object.entries(names).map(([value, text]) => element("option", { value }, text));

/** `onChange(changes, isTyping)` gets the parameters that the user has set. */
export function filtersView(onChange) {
  const year = (name) => element("input", { name, type: "number", min: 1, max: 9999 });
  const menu = (name, names) => element("select", { name }, options({ "": "Any", ...names }));
  const hint = 'Title, abstract, author or "a phrase"';
  const search = element("input", { name: "text", type: "search", maxlength: 300, dir: "auto", placeholder: hint });
  const [classes, from, to] = [menu("class"), year("from"), year("to")];
  const certainties = Object.fromEntries(Object.entries(CERTAINTIES).map(([key, { title }]) => [key, title]));
  const parts = {
    classes: field("Class", classes),
    years: element("div", { class: "years" }, field("From year", from), field("To year", to)),
    origin: field("Origin", menu("origin", ORIGINS)),
    certainty: field("Certainty", menu("certainty", certainties)),
  };
  const wide = matchMedia("(min-width: 56.01rem)");
  const fields = element("div", { class: "filter-fields" }, Object.values(parts));
  const more = element("details", { open: wide.matches }, element("summary", {}, "Filters"), fields);
  const form = element("form", { class: "filters", role: "search" }, field("Search", search), more);
  wide.onchange = () => (more.open = wide.matches);

  let timer = null;
  function send(isTyping) {
    cancel();
    const given = [...form.elements].filter((control) => control.validity.valid);
    onChange(Object.fromEntries(given.map(({ name, value }) => [name, value])), isTyping);
  }
  function cancel() {
    clearTimeout(timer);
    timer = null;
  }
  form.oninput = ({ target }) => {
    cancel();
    if (target.tagName === "SELECT") send(false);
    // Half a year, such as 20, is no wish for the year 20.
    else if (target === search || target.value.length % 4 === 0) timer = setTimeout(send, PAUSE_MS, true);
  };
  form.onkeydown = ({ key, target }) => {
    if (key === "Enter" && target.tagName === "INPUT") send(true);
  };

  /** What is being typed stays. */
  function showPlace(at) {
    if (at.class && ![...classes.options].some(({ value }) => value === at.class)) {
      classes.append(element("option", { value: at.class }, at.class));
    }
    for (const control of timer ? [] : form.elements) {
      if (control.value !== (at[control.name] ?? "")) control.value = at[control.name] ?? "";
    }
    parts.origin.hidden = parts.certainty.hidden = isScreening();
    parts.classes.firstChild.textContent = isScreening() ? "Decision" : "Class";
  }

  function showFacets({ classes: known, first_year: first, last_year: last }) {
    const [chosen] = classes.selectedOptions;
    const listed = known.map(({ id, name, records }) => element("option", { value: id }, `${name} (${count(records)})`));
    const isGone = chosen.value && !known.some(({ id }) => id === chosen.value);
    fill(classes, options({ "": "Any" }), listed, isGone && chosen).value = chosen.value;
    [from.placeholder, to.placeholder] = [first ?? "", last ?? ""];
    parts.years.hidden = first === null;
  }

  return { form, search, showPlace, showFacets, cancel };
}
