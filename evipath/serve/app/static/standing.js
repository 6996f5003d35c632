// Standing: how often the suggestions are right, and what to do next.
import { get, pause } from "./api.js";
import { MOST_SERIES, lineChart } from "./charts.js";
import { action, behindNote, card, empty, fill, h, loading, meter, noPapers, note, number, paperLink, percent, table } from "./dom.js";
import { chips, rememberNames, state } from "./state.js";

const SHOWN_CLASSES = 50;
const sum = (counts) => counts.reduce((total, count) => total + count, 0);

function accuracyCard({ accuracy, low, high, headlines }) {
  return card("How good are the suggestions?",
    h("p", { class: "figure", id: "accuracy" }, percent(accuracy),
      low != null && h("small", {}, ` likely between ${percent(low)} and ${percent(high)}`)),
    low != null && h("div", { class: "interval", style: { "--low": low, "--high": high, "--share": accuracy } }),
    h("ul", { class: "rows" }, headlines.map((line) => h("li", {}, line))));
}

function outlookCard(outlook) {
  const title = "What would more labels bring?";
  if (!outlook.length) return card(title, note("There are too few labels to tell."));
  const points = (wanted) => outlook.filter(({ projected }) => Boolean(projected) === wanted)
    .map(({ labels, accuracy }) => [labels, accuracy]);
  const [measured, projected] = [points(false), points(true)];
  const series = [{ name: "Measured", points: measured }];
  if (projected.length) series.push({ name: "Estimated", dashed: true, points: [...measured.slice(-1), ...projected] });
  return card(title, lineChart(series, { title, across: "labelled papers", top: 1, yText: percent }),
    projected.map(([labels, accuracy]) => note(`With ${number(labels)} labels: about ${percent(accuracy)}.`)));
}

function yearsCard({ years, series }) {
  const title = "Classes by year";
  if (!years.length || !series.length) return card(title, note("These papers have no years."));
  const largest = series.toSorted((a, b) => sum(b.counts) - sum(a.counts)).slice(0, MOST_SERIES)
    .map(({ name, counts }) => ({ name, points: counts.map((count, index) => [years[index], count]) }));
  return card(title, lineChart(largest, { title, across: "year", xText: String }),
    series.length > MOST_SERIES && note(`The ${MOST_SERIES} largest classes are shown.`));
}

function classesCard(classes) {
  const share = (value) => [percent(value), meter(value)];
  const largest = classes.toSorted((a, b) => b.support - a.support).slice(0, SHOWN_CLASSES);
  return card("Class by class", table(["Class", "Right when suggested", "Share found", "Papers"],
    largest.map(({ name, precision, recall, support }) => [name, share(precision), share(recall), number(support)])),
  classes.length > SHOWN_CLASSES && note(`The ${SHOWN_CLASSES} largest classes are shown.`));
}

function doubtfulCard(doubtful) {
  const labels = (ids) => chips([ids ?? []].flat());
  return card("Labels most likely to be wrong", doubtful.length
    ? h("ul", { class: "rows" }, doubtful.map((paper) => h("li", {}, paperLink(paper),
      note("Labelled ", labels(paper.stored), " but looks like ", labels(paper.predicted), ` ${percent(paper.confidence)} sure`))))
    : note("No label looks wrong."));
}

function figures(standing) {
  if (standing.accuracy == null) {
    return empty("No figures yet", standing.reason ?? "Label a few papers of each class.", action("Label papers", "#/label"));
  }
  rememberNames(standing.per_class);
  return [h("div", { class: "columns" }, accuracyCard(standing), outlookCard(standing.outlook),
    classesCard(standing.per_class), yearsCard(standing.by_year)), doubtfulCard(standing.doubtful)];
}

export async function standingView(root, query, signal) {
  if (!state.documents) return fill(root, noPapers());
  let drawn;
  while (!signal.aborted) {
    const standing = await get("standing");
    // Drawing the same figures again would take the keyboard's focus away.
    if (drawn !== JSON.stringify(standing)) {
      fill(root, h("h1", {}, "How it stands"), standing.ready
        ? [standing.behind && behindNote(), figures(standing)]
        : loading("Checking the suggestions against your labels…"));
    }
    drawn = JSON.stringify(standing);
    if (standing.ready && !standing.behind) return;
    await pause(500);
  }
}
