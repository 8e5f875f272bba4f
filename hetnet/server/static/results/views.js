import { create as download } from "./download.js";
import { create as quality } from "./quality.js";
import { create as records } from "./records.js";
import { create as sparql } from "./sparql.js";
import { create as trial } from "./trial.js";

export const views = [
  { name: "records", title: "Records", group: "Results", create: records },
  { name: "quality", title: "Quality", group: "Results", job: "labelling", create: quality },
  { name: "try", title: "Try a text", group: "Results", job: "labelling", create: trial },
  { name: "sparql", title: "SPARQL", group: "Results", job: "labelling", create: sparql },
  { name: "download", title: "Download", group: "Results", create: download },
];
