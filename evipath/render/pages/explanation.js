const HINT = "Choose a contribution or a node to follow its path. Arrows run from citing to cited.";
const ROW = 34, NARROW = 520;
const byId = (id) => document.getElementById(id);
const colour = (element) => (element.data("side") < 0 ? "#d95f02" : "#2171b5");
// The scale is fixed, so that captions stay legible and the wheel scrolls the page.
const graph = cytoscape({
  container: byId("graph"),
  userZoomingEnabled: false,
  userPanningEnabled: false,
  boxSelectionEnabled: false,
  style: [
    {
      selector: "node",
      style: {
        label: "data(caption)", width: 14, height: 14, "background-color": colour,
        "font-size": 12, "text-wrap": "wrap", "text-max-width": (node) => node.data("room") || 100,
        "text-valign": "center", "text-halign": "right", "text-margin-x": 5,
        "text-background-color": "#fff", "text-background-opacity": 0.85,
      },
    },
    { selector: ".term, .path", style: { shape: "round-rectangle" } },
    { selector: ".left", style: { "text-halign": "left", "text-margin-x": -5 } },
    {
      selector: ".explained",
      style: {
        width: 26, height: 26, "background-color": "#1c2630", "font-weight": "bold",
        "text-halign": "center", "text-valign": "top", "text-margin-x": 0, "text-margin-y": -4,
      },
    },
    {
      selector: "edge",
      style: { width: "data(width)", "line-color": colour, "target-arrow-color": colour, "curve-style": "bezier", opacity: 0.55 },
    },
    { selector: "edge.cites", style: { "target-arrow-shape": "triangle" } },
    { selector: "edge.upright", style: { "curve-style": "unbundled-bezier", "control-point-distances": 30 } },
    { selector: ".faded", style: { opacity: 0.2 } },
    { selector: ".spare", style: { display: "none" } },
  ],
});

let chosen = [];
const rows = () => [...byId("contributions").rows];
const isChosen = (element) => element.data("items").some((item) => chosen.includes(item));

// Words stand to the left of the document where there is room, and each link is a step right.
// A column holds what is chosen, and then as many of the strongest as fit.
function arrange() {
  const { clientWidth: width, clientHeight: height } = byId("graph");
  const isWide = width >= NARROW, others = graph.nodes().not(".explained");
  const words = others.filter((node) => isWide && node.data("step") < 0);
  const hasLinks = words.length < others.length;
  const middle = words.length ? (hasLinks ? 210 : width * 0.6) : 36;
  graph.nodes(".explained").data("room", 66).position({ x: middle, y: height / 2 });
  for (const column of [words, others.not(words)]) {
    const isLeft = column === words, row = isLeft ? ROW * 0.7 : ROW;
    const kept = column.filter(isChosen).union(column).slice(0, Math.floor(height / row));
    column.forEach((node) => { node.toggleClass("spare", !kept.has(node)).toggleClass("left", isLeft); });
    column.filter((node) => kept.has(node)).forEach((node, place) => {
      const x = isLeft ? middle * 0.6 : middle + 66 + 36 * Math.max(node.data("step") - 1, 0);
      node.data("room", (isLeft ? x : width - x) - 18);
      node.position({ x, y: height / 2 + (place - (kept.length - 1) / 2) * row });
    });
  }
  // A straight edge within one column would run through the nodes between its ends.
  graph.edges().forEach((edge) => { edge.toggleClass("upright", edge.source().position("x") === edge.target().position("x")); });
}

function follow(items, description = HINT) {
  chosen = items;
  const hasPath = graph.edges().some(isChosen), all = rows();
  graph.elements().forEach((element) => {
    const followsBar = items.length === 1 && isChosen(element);
    element.data("side", followsBar ? Number(all[items[0]].dataset.weight) : element.data("weight"));
    element.toggleClass("faded", hasPath && !isChosen(element));
  });
  all.forEach((row, item) => {
    row.classList.toggle("chosen", items.includes(item));
    row.querySelector("button").setAttribute("aria-pressed", items.includes(item));
  });
  byId("detail").textContent = description + (items.length && !hasPath ? " (this has no path to draw)" : "");
  arrange();
}

function show(label) {
  const view = document.querySelectorAll("template")[label];
  const [verdict, account] = view.content.cloneNode(true).children;
  byId("verdict").replaceChildren(verdict);
  byId("account").replaceChildren(account);
  for (const mark of document.querySelectorAll("mark")) {
    const weight = JSON.parse(mark.dataset.weights)[label];
    mark.className = weight > 0 ? "for" : weight < 0 ? "against" : "";
    mark.style.setProperty("--strength", 0.15 + 0.4 * Math.abs(weight));
  }
  graph.elements().remove();
  graph.add(JSON.parse(view.dataset.elements));
  rows().forEach((row, item) => row.addEventListener("click", () => {
    if (chosen.length === 1 && chosen[0] === item) follow([]);
    else follow([item], row.querySelector("button").textContent);
    byId("paths").scrollIntoView({ block: "nearest" });
  }));
  follow([]);
}

graph.on("tap", ({ target }) => {
  if (target === graph || target.hasClass("explained")) follow([]);
  else follow(target.data("items"), target.data("whole"));
});
graph.on("resize", arrange);
byId("labels")?.addEventListener("change", (event) => show(Number(event.target.value)));
show(0);
