// Records: search and filter them, count them by year, and read one.

import { download, get } from "../api.js";
import { button, element, field, fill, heading } from "../dom.js";
import { go, link, remember } from "../frame/address.js";
import { loader } from "../frame/loader.js";
import { attempt, oneAtATime, say } from "../frame/messages.js";
import { state, watch } from "../store.js";
import { chartView } from "./chart.js";
import { filtersView, options } from "./filters.js";
import { PAGE, listView, totalOf } from "./list.js";
import { FILTERS, filterOf, isScreening, linkTo, place } from "./place.js";
import { readerView } from "./reader.js";
import { isUntested } from "./reasons.js";

const YEAR_ORDERS = { "": "As in the files", newest: "Newest first", oldest: "Oldest first" };
const ORDERS = { ...YEAR_ORDERS, uncertain: "Least certain first", certain: "Most certain first" };
const CHARTED = { few: 12, many: 200 };
const UNTESTED =
  "Until the model has learned from 30 labelled records, of two classes or more, its certainty only ranks its guesses. A record on another subject can rank high too.";

export function create(root) {
  const filters = filtersView(narrow);
  const total = element("p", { role: "status", class: "total" });
  const clear = element("a", {}, "Clear the filters");
  const tabs = { list: element("a", {}, "List"), chart: element("a", {}, "By year") };
  const order = element("select", { onchange: () => go("records", { ...place(), order: order.value, page: null }) });
  const ordering = field("Order", order);
  const save = button("Save as a spreadsheet", oneAtATime(saveList));
  const tools = element(
    "div",
    { class: "spread list-tools" },
    element("div", { class: "row" }, element("nav", { class: "tabs", "aria-label": "Show as" }, tabs.list, tabs.chart), total, clear),
    element("div", { class: "row" }, ordering, save),
  );
  const caution = element("p", { class: "note" }, UNTESTED);
  const panel = element("div", { class: "card found" });
  const browsing = element("div", { class: "stack" }, filters.form, tools, caution, panel);
  const reader = readerView();
  const load = loader(panel);
  let before = {};
  let isTyping = false;
  fill(root, heading("Records"), browsing, reader.root);
  watch("reviewer", () => state.view === "records" && attempt(refresh)());

  /** A spell of typing is one step in the history. */
  function narrow(changes, typed) {
    const next = { ...place(), ...changes, page: null };
    if (link("records", next) === location.hash) return;
    if (!(typed && isTyping)) history.pushState(null, "", location.hash);
    remember(next);
    attempt(draw)();
    isTyping = typed;
  }

  async function saveList() {
    say("Preparing the spreadsheet…");
    await download(`api/records/download?${new URLSearchParams(filterOf(place()))}`);
    say("The spreadsheet is saved.");
  }

  async function draw() {
    const [at, earlier] = [place(), before];
    [before, isTyping] = [at, false];
    [browsing.hidden, reader.root.hidden] = [Boolean(at.record), !at.record];
    if (at.record) return reader.show(at);
    reader.hide();
    showTools(at);
    const offset = PAGE * (Math.max(1, Math.trunc(at.page) || 1) - 1);
    const ask = () => Promise.all([
      get("records", { ...filterOf(at), offset, limit: at.chart ? 1 : PAGE }),
      at.chart && get("counts", { ...filterOf(at), limit: CHARTED[at.chart] }),
    ]).catch((error) => {
      fill(total);
      throw error;
    });
    const drawn = await load(ask, ([found, counts]) => {
      fill(total, totalOf(found));
      return counts && found.total ? chartView(counts) : listView(found, offset);
    });
    if (drawn) keepFocus(at, earlier);
  }

  function showTools(at) {
    filters.showPlace(at);
    fill(order, options(isScreening() ? YEAR_ORDERS : ORDERS)).value = at.order ?? "";
    caution.hidden = !isUntested();
    ordering.hidden = Boolean(at.chart);
    clear.hidden = !FILTERS.some((name) => at[name]);
    clear.href = link("records", { chart: at.chart, order: at.order });
    tabs.list.href = linkTo({ chart: null });
    tabs.chart.href = linkTo({ chart: "few", page: null });
    tabs.list.ariaCurrent = at.chart ? null : "true";
    tabs.chart.ariaCurrent = at.chart ? "true" : null;
  }

  /** The link that was followed is gone, so the keyboard needs a new start. */
  function keepFocus(at, earlier) {
    const read = [...panel.querySelectorAll("a[data-record]")].find(({ dataset }) => dataset.record === earlier.record);
    const isLost = document.activeElement === document.body || !document.activeElement.checkVisibility();
    if (read) read.focus();
    else if (isLost) (panel.querySelector("a") ?? tabs.list).focus({ preventScroll: true });
    if (!read && isLost && at.page !== earlier.page) root.scrollIntoView();
  }

  /** The panel shows why a request failed, so the filters need not. */
  function refresh() {
    const facets = get("facets", { reviewer: state.reviewer }).then(filters.showFacets, () => {});
    return Promise.all([draw(), facets]);
  }

  function focusSearch() {
    filters.search.focus();
    filters.search.select();
  }

  const keys = [{ keys: ["/"], label: "Search", run: focusSearch, when: () => !browsing.hidden }, ...reader.keys];
  function show() {
    filters.cancel();
    return refresh();
  }
  return { show, refresh, hide: filters.cancel, keys };
}
