// A line chart whose words are HTML, so that they keep their size at any width.

import { element } from "../dom.js";

/**
 * A line is { points: [[x, y], ...], kind }, of the kind "line", "guide" or "band".
 * An axis is { from, to, format }, and `x` has a `title`.
 */
export function curve({ label, lines, x, y }) {
  const share = (value, { from, to }) => (100 * (value - from)) / (to - from || 1);
  const place = ([across, up]) => `${share(across, x).toFixed(2)},${(100 - share(up, y)).toFixed(2)}`;
  const shape = ({ points, kind }) =>
    element(kind === "band" ? "polygon" : "polyline", { class: kind, points: points.map(place).join(" ") });
  const words = (kind, ...texts) =>
    element(
      "div",
      { class: kind },
      texts.map((text) => element("span", {}, text)),
    );
  return element(
    "div",
    { class: "curve", role: "img", "aria-label": label },
    words("up", y.format(y.to), y.format(y.from)),
    element("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines.map(shape)),
    words("across", x.format(x.from), x.title, x.format(x.to)),
  );
}
