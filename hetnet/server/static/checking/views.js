import { create as check } from "./review.js";

export const views = [{ name: "check", title: "Check", group: "Work", job: "labelling", create: check }];
