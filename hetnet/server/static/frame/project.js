// Keeps state.project as the server has it: colleagues decide, add files and train too.

import { get } from "../api.js";
import { update } from "../store.js";

export async function lookAtProject() {
  const { project } = await get("model");
  update({ project: { name: project, job: "labelling", ready: true } });
}
