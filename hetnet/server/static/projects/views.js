import { create as duplicates } from "./duplicates.js";
import { create as files } from "./files.js";
import { create as job } from "./job.js";
import { create as list } from "./list.js";
import { create as settings } from "./settings.js";
import { create as training } from "./training.js";

const group = "Project";
const isProject = ({ server }) => server.serves === "project";
const hasFiles = ({ project }) => project?.files.length;
const hasPapers = (state) => hasFiles(state) && state.reading?.duplicates;
const doubtful = ({ reading }) => reading.duplicates.doubtful;
/** A screening learns at each decision, so once it runs there is no training to show. */
const trains = ({ project }) => project?.job && (project.work === "labelling" || !project.ready || project.training.error);

export const views = [
  { name: "projects", title: "Projects", create: list, when: ({ project }) => !project },
  { name: "files", title: "Files", group, create: files, when: isProject },
  { name: "duplicates", title: "Duplicates", group, create: duplicates, when: hasPapers, badge: doubtful },
  { name: "job", title: "Job", group, create: job, when: hasFiles },
  { name: "training", title: "Training", group, create: training, when: trains },
  { name: "settings", title: "Settings", group, create: settings, when: isProject },
];

/** The view to begin in, if it is not simply the first. */
export const home = ({ project }) => project?.job && !project.ready && "training";
