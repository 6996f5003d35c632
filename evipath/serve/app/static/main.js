// Shows the view that the address names. A view's signal aborts when the user leaves it.
import { failure, fill, h, loading } from "./dom.js";
import { downloadView } from "./download.js";
import { labelView } from "./label.js";
import { paperView } from "./paper.js";
import { papersView } from "./papers.js";
import { standingView } from "./standing.js";
import { startView } from "./start.js";
import { refreshState, state } from "./state.js";

const views = new Map([
  ["start", startView], ["label", labelView], ["standing", standingView],
  ["papers", papersView], ["paper", paperView], ["download", downloadView],
]);
const main = document.querySelector("main");
let visit;

function markTab(name) {
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#/${name === "paper" ? "papers" : name}`;
    link.ariaCurrent = current ? "page" : null;
    if (current) document.title = `${link.textContent} · ${state.name} · evipath`;
  }
}

async function route() {
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const [name, query] = location.hash.slice(2).split("?");
  const root = h("div", {}, loading());
  fill(main, root).focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    await refreshState();
    if (signal.aborted) return;
    if (!views.has(name)) return location.replace(state.documents && state.class_count ? "#/label" : "#/start");
    markTab(name);
    await views.get(name)(root, new URLSearchParams(query), signal);
  } catch (error) {
    fill(root, failure(error, route));
  }
}

addEventListener("hashchange", route);
// A file dropped beside the target would otherwise replace the app.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
route();
