// The list of projects.

import { get, post } from "../api.js";
import { button, element, fill, heading } from "../dom.js";
import { counted, moment } from "../format.js";
import { ask } from "../frame/dialogs.js";
import { loader } from "../frame/loader.js";
import { attempt, oneAtATime, say } from "../frame/messages.js";
import { FORMATS, fileButton, takeDrops } from "./choosing.js";
import { JOBS } from "./jobs.js";
import { trashView } from "./trash.js";
import { uploader } from "./uploads.js";

const folder = ({ id }) => `p/${encodeURIComponent(id)}/`;
// A browser numbers the second download of a name.
const EXPORT = /\.hetnet-project[ \d()-]*\.zip$/;

/** A project that was made for files of which none arrived. */
async function discard({ id, name }) {
  const remove = (path) => post(path, undefined, { method: "DELETE" });
  await remove(`projects/${encodeURIComponent(id)}`);
  await remove(`trash/${encodeURIComponent(id)}?${new URLSearchParams({ name })}`);
}

export function create(root) {
  const panel = element("div", { class: "stack" });
  const load = loader(panel);
  const uploads = uploader();
  const show = () => load(() => Promise.all([get("projects"), get("trash")]), draw);

  const begin = oneAtATime(async () => {
    const name = await ask({ title: "New project", label: "Name", length: 200, action: "Create" });
    if (name) location.assign(folder(await post("projects", { name })));
  });

  async function beginWith(files) {
    if (files.every(({ name }) => EXPORT.test(name))) return bringIn(files);
    const name = files[0].name.replace(/(?<=\S)\.\w+(\.gz)?$/, "").slice(0, 200);
    const project = await post("projects", { name });
    const address = (file) => `${folder(project)}api/files?${new URLSearchParams({ name: file.name })}`;
    const arrived = await uploads.send(files, address);
    // The causes of refusals would not be seen on the next page.
    if (arrived.length === files.length) return location.assign(folder(project));
    if (!arrived.length) await discard(project);
    await show();
  }

  async function bringIn(files) {
    const [project] = await uploads.send(files, () => "api/projects/import");
    if (project) location.assign(folder(project));
  }

  function draw([projects, trash]) {
    const rows = projects.map((project) => row(project, changed));
    const shown = rows.length ? [another(beginWith), element("ul", { class: "card projects" }, rows)] : welcome(beginWith);
    return [shown, trash.length && trashView(trash, changed)];
  }

  /** The button that was pressed may be gone afterwards. */
  async function changed() {
    await show();
    root.querySelector("h1").focus();
  }

  const actions = [fileButton("Import", bringIn, { accept: ".zip" }), button("New project", begin)];
  fill(root, heading("Projects", null, ...actions), uploads.list, panel);
  takeDrops(root, beginWith);
  addEventListener("pageshow", ({ persisted }) => persisted && show());
  return { show, refresh: show, keys: [{ keys: ["n"], label: "New project", run: begin }] };
}

function another(beginWith) {
  return element(
    "div",
    { class: "drop more" },
    element("h2", {}, "Drop files here to start another project"),
    element("p", { class: "quiet" }, FORMATS),
    fileButton("Choose files", beginWith, { multiple: true, class: "primary" }),
  );
}

function welcome(beginWith) {
  const job = ({ title, help }) => element("li", { class: "card" }, element("h3", {}, title), element("p", { class: "quiet" }, help));
  return [
    element(
      "div",
      { class: "drop empty" },
      element("h2", {}, "Drop your records here to begin"),
      element("p", { class: "quiet" }, FORMATS, " They stay on the computer that runs hetnet."),
      fileButton("Choose files", beginWith, { multiple: true, class: "primary" }),
    ),
    element("ul", { class: "jobs", "aria-label": "What hetnet can do with them" }, Object.values(JOBS).map(job)),
  ];
}

function row(project, changed) {
  const { name, job, files, records, decisions, error } = project;
  const rename = attempt(async () => {
    const given = await ask({ title: "Rename the project", label: "Name", value: name, length: 200, action: "Rename" });
    if (!given) return;
    await post(`../${folder(project)}api/project`, { name: given }, { method: "PATCH" });
    await changed();
  });
  const remove = attempt(async () => {
    await post(`projects/${encodeURIComponent(project.id)}`, undefined, { method: "DELETE" });
    say(`${name} is in the trash, from which you can restore it.`);
    await changed();
  });
  const size = records ? counted(records, "record") : counted(files, "file");
  const facts = [JOBS[job]?.short ?? "No job yet", size, decisions && counted(decisions, "decision"), moment(project.changed)];
  const action = (label) => ({ class: "link", "aria-label": `${label} ${name}` });
  return element(
    "li",
    { class: "spread" },
    element(
      "div",
      {},
      element("h2", { dir: "auto" }, element("a", { href: folder(project) }, name)),
      element("p", { class: error ? "warning" : "quiet" }, error ?? facts.filter(Boolean).join(" · ")),
    ),
    element(
      "div",
      { class: "row" },
      button("Rename", rename, action("Rename")),
      element("a", { href: `${folder(project)}api/project/export`, download: "", ...action("Export") }, "Export"),
      button("Delete", remove, action("Delete")),
    ),
  );
}
