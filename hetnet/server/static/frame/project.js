// Keeps state.project as the server has it: colleagues decide, add files and train too.

import { get, latestOnly, post } from "../api.js";
import { state, update, watch } from "../store.js";
import { complain } from "./messages.js";

const BUSY_MS = 600;
const IDLE_MS = 4000;
// A connection can also die without a word.
const patience = () => ({ signal: AbortSignal.timeout(30000) });
const latest = latestOnly();
let timer;

export async function startProject() {
  update({ server: await get("server") });
  if (state.server.serves === "projects") return;
  await lookAtProject();
  watch("online", (online) => online && look());
  document.addEventListener("visibilitychange", look);
}

export async function lookAtProject() {
  clearTimeout(timer);
  try {
    await latest(fetched(), update);
  } finally {
    clearTimeout(timer);
    if (state.project) timer = setTimeout(look, state.project.training.running ? BUSY_MS : IDLE_MS);
  }
}

/** Send a change, and show the project as it is then. */
export async function changeProject(method, path, body) {
  await post(path, body, { method });
  await lookAtProject();
}

/** A look that gets no answer is not news: the page already says that the server is away. */
async function look() {
  if (document.hidden || !state.online) return;
  try {
    await lookAtProject();
  } catch (error) {
    if (error.status === 404) complain("This project is no longer on the server. It may be in the trash.");
  }
}

async function fetched() {
  const project = completed(await described());
  const isNew = project.files.length && project.reading_stamp && project.reading_stamp !== state.reading?.stamp;
  return { project, reading: isNew ? await get("reading") : state.reading };
}

/** A model that is served by itself is a project whose files and job are fixed. */
async function described() {
  if (state.server.serves !== "model") return get("project", {}, patience());
  const { name, screening } = state.server;
  const job = { kind: screening ? "screening" : "field" };
  return { name, job, files: [], ready: true, training: await get("training", {}, patience()) };
}

function completed(project) {
  const work = project.job && (project.job.kind === "screening" ? "screening" : "labelling");
  return { ...project, work, revision: JSON.stringify([project.ready, project.training.trained]) };
}
