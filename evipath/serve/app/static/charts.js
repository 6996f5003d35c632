// Line charts. A series is {name, points: [[x, y]], dashed}.
import { h, number, svg } from "./dom.js";

const COLOURS = ["#2171b5", "#d95f02", "#1b7f66", "#7a4fb0", "#c22f75", "#7d6608", "#1c2630", "#7b8794"];
export const MOST_SERIES = COLOURS.length;

// A top whose half is a round whole number too.
function roundTop(value) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 4)));
  return Math.ceil(value / unit) * unit;
}

export function lineChart(series, { title, across, top, xText = number, yText = number, width = 400, height = 210 }) {
  const points = series.flatMap((line) => line.points);
  const first = points.reduce((least, [x]) => Math.min(least, x), Infinity);
  const last = points.reduce((most, [x]) => Math.max(most, x), first + 1);
  top ??= roundTop(points.reduce((most, [, y]) => Math.max(most, y), 1));
  const [left, right, floor] = [42, width - 20, height - 38];
  const toX = (x) => left + ((x - first) / (last - first)) * (right - left);
  const toY = (y) => floor - (y / top) * (floor - 10);
  const colour = (index) => COLOURS[series[index].dashed ? 0 : index];
  const step = Math.ceil((last - first) / 5);
  const ticks = [0, 1, 2, 3, 4, 5].map((count) => first + count * step).filter((x) => x <= last);
  return h("figure", {},
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
      [0, top / 2, top].map((y) => [
        svg("line", { x1: left, x2: right, y1: toY(y), y2: toY(y) }),
        svg("text", { x: left - 6, y: toY(y) + 4, "text-anchor": "end" }, yText(y))]),
      ticks.map((x) => svg("text", { x: toX(x), y: floor + 17, "text-anchor": "middle" }, xText(x))),
      svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, across),
      series.map((line, index) => [
        svg("polyline", {
          points: line.points.map(([x, y]) => `${toX(x)},${toY(y)}`).join(" "),
          stroke: colour(index), "stroke-dasharray": line.dashed && "5 5",
        }),
        line.points.length <= 15 && line.points.map(([x, y]) =>
          svg("circle", { cx: toX(x), cy: toY(y), r: 3, fill: colour(index) },
            svg("title", {}, `${line.name}, ${xText(x)}: ${yText(y)}`)))])),
    series.length > 1 && h("figcaption", {}, series.map(({ name, dashed }, index) =>
      h("span", { class: dashed && "dashed", style: { "--colour": colour(index) } }, name))));
}
