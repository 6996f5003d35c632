const holder = document.getElementById("graph");
const colour = (item) => (item.data("weight") >= 0 ? "#2171b5" : "#d95f02");
const graph = cytoscape({
  container: holder,
  elements: JSON.parse(holder.dataset.elements),
  layout: { name: "preset", padding: 16 },
  minZoom: 0.2,
  maxZoom: 2,
  style: [
    {
      selector: "node",
      style: {
        label: "data(caption)", width: 16, height: 16, "background-color": colour,
        "font-size": 13, "text-wrap": "wrap", "text-max-width": 260, "text-valign": "center",
        "text-halign": "right", "text-margin-x": 5, "text-background-color": "#fff",
        "text-background-opacity": 0.85,
      },
    },
    { selector: ".term, .path", style: { shape: "round-rectangle", "text-halign": "left", "text-margin-x": -5 } },
    {
      selector: ".explained",
      style: {
        width: 34, height: 34, "background-color": "#1c2630", "font-weight": "bold",
        "text-halign": "center", "text-valign": "top", "text-margin-x": 0, "text-margin-y": -6,
        "text-max-width": 180,
      },
    },
    {
      selector: "edge",
      style: { width: "data(width)", "line-color": colour, "target-arrow-color": colour, "curve-style": "bezier", opacity: 0.55 },
    },
    { selector: "edge.cites", style: { "target-arrow-shape": "triangle" } },
    { selector: "edge.upright", style: { "curve-style": "unbundled-bezier", "control-point-distances": 30 } },
    { selector: ".faded", style: { opacity: 0.12 } },
  ],
});

// A straight edge within one column would run through the nodes between its ends.
graph.edges().filter((edge) => edge.source().position("x") === edge.target().position("x")).addClass("upright");

const rows = [...document.querySelectorAll("tr[data-item]")];

function follow(items, description) {
  const isAside = (element) => items.length > 0 && !element.data("items").some((item) => items.includes(item));
  graph.elements().forEach((element) => { element.toggleClass("faded", isAside(element)); });
  rows.forEach((row, item) => row.classList.toggle("chosen", items.includes(item)));
  document.getElementById("detail").textContent = description;
}

graph.on("tap", (event) => {
  if (event.target === graph) follow([], "");
  else follow(event.target.data("items"), event.target.data("whole") || "");
});
rows.forEach((row, item) => row.addEventListener("click", () => follow([item], row.cells[0].textContent)));
