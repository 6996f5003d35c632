// Elements are built, never parsed, so that users' text stays text.
import { withQuery } from "./api.js";

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);

export const note = (...text) => h("p", { class: "note" }, text);
export const card = (title, ...content) => h("section", { class: "card" }, title && h("h2", {}, title), content);
export const loading = (text = "Loading…") => h("p", { class: "loading", role: "status" }, text);
export const field = (name, control) => h("label", { class: "field" }, h("span", {}, name), control);
export const action = (text, href) => h("a", { class: "button primary", href }, text);
export const meter = (share) => h("span", { class: "meter", style: { "--share": share ?? 0 } });
export const paperLink = ({ id, title }) => h("a", { href: withQuery("#/paper", { id }) }, title || id);
export const behindNote = () =>
  h("p", { class: "behind" }, "Behind: the latest changes are stored, but not yet counted here.");

export const empty = (title, text, ...more) =>
  h("section", { class: "card empty" }, h("h2", {}, title), h("p", {}, text), more);
export const noPapers = () =>
  empty("No papers yet", "Begin with an export from your database.", action("Add papers", "#/start"));

export function failure(error, retry) {
  return h("div", { class: "failure", role: "alert" }, h("p", {}, error.message),
    retry && h("button", { onclick: retry }, "Try again"));
}

export function table(headings, rows) {
  return h("table", {},
    h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));
}

let noticeTimer;
export function notify(text, failed = false) {
  const notice = document.getElementById("notice");
  fill(notice, h("p", { class: failed ? "failed" : "" }, text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(notice), failed ? 12000 : 3500);
}
