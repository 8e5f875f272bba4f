// The three jobs. A form has its `view`, and `value()`, which gives the job or throws what it lacks.

import { element, field, fill } from "../dom.js";
import { count, counted, relationName } from "../format.js";
import { lookAtProject } from "../frame/project.js";
import { state, watchPart } from "../store.js";
import { fileButton } from "./choosing.js";
import { hidingView } from "./hiding.js";
import { uploader } from "./uploads.js";

export const JOBS = {
  field: {
    title: "Learn from a field",
    short: "Learning a field",
    help: "Some records have a subject or category. Learn from them, and label the rest.",
    action: "Start training",
    form: fieldForm,
  },
  classes: {
    title: "Name the classes",
    short: "Sorting into classes",
    help: "No record has a label yet. Type the names of the classes, or load a vocabulary.",
    action: "Start training",
    form: classesForm,
  },
  screening: {
    title: "Screen for a review",
    short: "Screening",
    help: "Include or exclude records, the likeliest first, and see when you can stop.",
    action: "Set up the screening",
    form: screeningForm,
  },
};

function menu(options, value) {
  const option = ([key, name]) => element("option", { value: key, selected: key === String(value) }, name);
  return element("select", {}, options.map(option));
}

function untick(list) {
  for (const input of list.querySelectorAll("input")) input.checked = false;
}

function fieldForm(job) {
  const list = element("div", { class: "fields" });
  const many = menu([["null", "As in the files"], ["false", "One"], ["true", "Any number"]], job?.multilabel);
  const hiding = hidingView(job);
  let choices;
  // An export's reader passes over a column that the user has put in, until it is asked for.
  const column = element("select", { onchange: () => untick(list) });
  const other = field("Or another column", column);
  const chosen = () => (column.value ? { field: column.value } : choices?.[list.querySelector("input:checked")?.value]);
  list.onchange = () => (column.value = "");

  watchPart(
    ({ reading }) => [reading?.choices ?? [], reading?.columns ?? []],
    ([now, columns]) => {
      const wanted = chosen()?.field ?? job?.field ?? now[0]?.field;
      choices = now;
      const none = element("p", { class: "warning" }, "No field of these records looks like a label. Name the classes instead.");
      fill(list, now.length ? now.map((choice, place) => fieldOption(choice, place, choice.field === wanted)) : none);
      const free = columns.filter(({ name, reason }) => name && reason !== "part of the export" && !now.some((choice) => choice.field === name));
      const names = ["", ...new Set(free.map(({ name }) => name))];
      fill(column, names.map((value) => element("option", { value, selected: value === wanted }, value || "–")));
      other.hidden = !free.length;
    },
  );

  function value() {
    if (!chosen()) throw new Error("Choose a field to learn.");
    const { field: name, type } = chosen();
    return { field: name, target: type, multilabel: JSON.parse(many.value), hide: hiding.value(name) };
  }

  const fields = element("fieldset", {}, element("legend", {}, "The field to learn"), list);
  return { view: [fields, other, field("Classes for each record", many), hiding.view], value };
}

function fieldOption({ field: name, type, labelled, unlabelled, classes, examples }, value, checked) {
  const facts = `${counted(classes, "class", "classes")} · ${count(labelled)} have it, ${count(unlabelled)} do not`;
  const commonest = examples.map((example) => `${example.name} (${count(example.count)})`).join(" · ");
  return element(
    "label",
    { class: "option" },
    element("input", { type: "radio", name: "field", value: String(value), checked }),
    element("span", {}, element("b", {}, relationName(name)), type && element("span", { class: "quiet" }, ` of ${type}`)),
    element("span", { class: "quiet facts-of" }, facts),
    element("span", { class: "quiet examples", dir: "auto" }, commonest),
  );
}

function classesForm(job) {
  const lines = (job?.classes ?? []).map(({ name, description }) => (description ? `${name} = ${description}` : name));
  const placeholder = "Databases = queries, indexes and transactions\nMachine learning\nComputer graphics";
  const typed = element("textarea", { rows: 6, placeholder, dir: "auto" }, lines.join("\n"));
  const source = menu([["false", "The names that I type"], ["true", "A vocabulary file"]], job?.vocabulary);
  const uploads = uploader();
  const hiding = hidingView(job);
  const loaded = element("p", { dir: "auto", role: "status" });

  async function load(files) {
    await uploads.send(files, ({ name }) => `api/job/vocabulary?${new URLSearchParams({ name })}`);
    await lookAtProject();
  }

  watchPart(
    ({ project }) => project.vocabulary,
    (file) => {
      const described = file && `${file.name} has ${counted(file.classes, "class", "classes")}, such as ${file.examples.join(" · ")}`;
      fill(loaded, described ?? "SKOS, MeSH, or a table of ids and names.").className = file ? "note" : "quiet";
    },
  );
  const help = "One on each line. After = you may describe a class in a few words, which helps.";
  const names = field("Class names", typed, `${help} A class that has decisions stays, even if you rename or remove it here.`);
  const file = element("div", { class: "stack" }, loaded, uploads.list, element("div", {}, fileButton("Choose a vocabulary", load)));
  const isFile = () => source.value === "true";
  source.onchange = () => ([names.hidden, file.hidden] = [isFile(), !isFile()]);
  source.onchange();

  function value() {
    if (isFile() && !state.project.vocabulary) throw new Error("Choose a vocabulary file.");
    if (isFile()) return { vocabulary: true, hide: hiding.value() };
    const classes = typed.value.split("\n").filter((line) => line.trim()).map(typedClass);
    if (classes.length < 2) throw new Error("Type at least two class names, one on each line.");
    return { classes, hide: hiding.value() };
  }

  return { view: [field("Take the classes from", source), names, file, hiding.view], value };
}

/** A row pasted from a spreadsheet has a tab for the sign. */
function typedClass(line) {
  const [, name, description = ""] = /^(.*?)(?:(?:\t|(?<![<>!])=)(.*))?$/s.exec(line.trim());
  if (!name.trim()) throw new Error(`The line “${line.trim()}” has no name before its =.`);
  return { name: name.trim(), description: description.trim() };
}

function screeningForm(job) {
  const topic = element("textarea", { rows: 3, maxlength: 10000, dir: "auto" }, job?.topic);
  const team = menu([["false", "Each reviewer screens blind"], ["true", "Reviewers share the records"]], job?.together);
  const recall = element("input", { type: "number", min: 50, max: 100, step: "any", value: Math.round(1000 * (job?.recall ?? 0.95)) / 10 });

  function value() {
    if (!state.reading.can_screen) throw new Error("These files hold no records with a title or an abstract to screen.");
    if (!recall.value || !recall.validity.valid) throw new Error("Give a share to find from 50 to 100%.");
    return { topic: topic.value.trim() || null, together: team.value === "true", recall: recall.value / 100 };
  }

  const settings = [
    field("With colleagues", team, "Blind reviewers each see every record, and settle their conflicts afterwards."),
    field("Share of the relevant records to find, in %", recall, "hetnet says when you have probably found this many."),
  ];
  const question = field("What is the review about?", topic, "Optional. A sentence or some key words put likely records first from the start.");
  return { view: [question, element("div", { class: "columns" }, settings)], value };
}
