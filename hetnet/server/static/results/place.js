// The place in Records is all in the address: filters, page, chart and open record.

import { current, link } from "../frame/address.js";
import { state } from "../store.js";

export const NO_CLASS = "(none)";
export const CERTAINTIES = {
  low: { title: "Under 50%", certainty_below: 0.5 },
  middle: { title: "50% to 90%", certainty_from: 0.5, certainty_below: 0.9 },
  high: { title: "90% or more", certainty_from: 0.9 },
};
export const FILTERS = ["text", "class", "from", "to", "undated", "origin", "certainty"];

export const isScreening = () => state.project.work === "screening";
export const place = () => Object.fromEntries(current().parameters);

/** The address of this place with some changes; null takes a parameter away. */
export const linkTo = (changes) => link("records", { ...place(), ...changes });

/** The filters of a place, as the server takes them. */
export function filterOf(at) {
  const { title, ...certainty } = CERTAINTIES[at.certainty] ?? {};
  const { text, class: label, from: year_from, to: year_to, undated, origin, order } = at;
  const filter = { text, label, year_from, year_to, undated, origin, order, ...certainty, reviewer: state.reviewer };
  return Object.fromEntries(Object.entries(filter).filter(([, value]) => value));
}
