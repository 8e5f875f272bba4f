import { create as conflicts } from "./conflicts.js";
import { create as criteria } from "./criteria.js";
import { create as check } from "./labelling.js";
import { create as progress } from "./overview.js";
import { create as screen } from "./screening.js";

const refused = (name) => (state) => state.checking?.refused.filter(({ view }) => view === name).length;

export const views = [
  { name: "check", title: "Check", group: "Work", job: "labelling", create: check, badge: refused("check") },
  { name: "screen", title: "Screen", group: "Work", job: "screening", create: screen, badge: refused("screen") },
  {
    name: "conflicts",
    title: "Conflicts",
    group: "Work",
    job: "screening",
    create: conflicts,
    badge: refused("conflicts"),
  },
  { name: "criteria", title: "Criteria", group: "Work", job: "screening", create: criteria },
  { name: "progress", title: "Progress", group: "Results", job: "screening", create: progress },
];
