// Label: one paper after another, into all classes or screening for one.
import { get, pause, post, withQuery } from "./api.js";
import { lineChart } from "./charts.js";
import { DIGITS, classChoices, keyButton, listenForKeys, storeAnswer } from "./choices.js";
import { action, behindNote, card, empty, failure, field, fill, h, loading, noPapers, note, notify, number } from "./dom.js";
import { linkedCard, reasonsCard, textCard } from "./evidence.js";
import { classPicker } from "./picker.js";
import { className, classesByName, refreshState, rememberNames, state } from "./state.js";

function taskBar(find) {
  const go = (id) => (location.hash = withQuery("#/label", { find: id }));
  const ids = new Set([...classesByName().map(({ id }) => id), find].filter(Boolean));
  return h("div", { class: "toolbar" },
    field("Task", h("select", { onchange: (event) => go(event.target.value) },
      h("option", { value: "" }, "Sort papers into classes"),
      [...ids].map((id) => h("option", { value: id, selected: id === find }, `Screen for ${className(id)}`)))),
    state.class_count > state.classes.length && classPicker("Screen for another class", go));
}

function screeningCard({ read, found, total, curve, message, can_stop }) {
  const points = [0, ...curve].map((count, index) => [index, count]);
  return card(can_stop ? "You can stop" : "When to stop",
    h("p", { id: "progress" }, h("b", {}, `${number(found)} found`), ` in ${number(read)} read, of ${number(total)}`),
    curve.length > 0 && lineChart([{ name: "Found", points }],
      { title: "Papers found against papers read", across: "papers read", width: 320, height: 170 }),
    h("p", { class: can_stop ? "good" : "note" }, message));
}

export async function labelView(root, query, signal) {
  if (!state.documents) return fill(root, noPapers());
  if (!state.class_count) {
    return fill(root, empty("No classes yet", "Name the groups to sort the papers into.", action("Name the classes", "#/start")));
  }
  const find = query.get("find");
  const desk = h("div", {}, loading("Choosing a paper…"));
  const stopping = h("div");
  let busy = false;
  let turn = 0;
  const ownSteps = new Set();

  // Keys are ignored until the next paper shows, so that none is labelled unseen.
  async function change(write, isAnswer = false) {
    if (busy) return;
    desk.ariaBusy = busy = true;
    turn++;
    try {
      notify(await write());
      await advance();
      if (isAnswer) ownSteps.add(state.last_step);
    } catch (error) {
      notify(`Not saved. ${error.message}`, true);
    }
    desk.ariaBusy = busy = false;
  }

  // One press too many must not take back a whole load.
  function undo() {
    if (busy || !(ownSteps.has(state.last_step) || confirm(`Undo this step?\n${state.last_step}`))) return;
    change(async () => (await post("undo")).summary);
  }
  const undoButton = () => keyButton("U", "Undo", { disabled: !state.last_step, onclick: undo });

  function answerCard(paper, behind) {
    const answer = (kind, labels) => change(() => storeAnswer(paper, kind, labels), true);
    // "No" names the answer only where there is at most one other class.
    const other = state.classes.find(({ id }) => id !== find);
    const isYesOrNo = find && state.class_count <= 2;
    const no = () => (other ? answer("label", [other.id]) : answer("none"));
    return card(find ? `Is this ${className(find)}?` : "Which class is this?",
      find && h("div", { class: "choices" },
        keyButton("Y", "Yes", { class: "choice", onclick: () => answer("label", [find]) }),
        isYesOrNo && keyButton("N", other ? `No: ${className(other.id)}` : "No", { class: "choice", onclick: no })),
      find && !isYesOrNo && note("If not, which class is it?"),
      !isYesOrNo && classChoices(paper, (labels) => answer("label", labels)),
      h("div", { class: "actions" },
        !isYesOrNo && keyButton("N", "None of these", { onclick: () => answer("none") }),
        keyButton("S", "Skip", { onclick: () => answer("skip") }), undoButton()),
      state.last_step && note(`Last step: ${state.last_step}`), behind && behindNote());
  }

  function draw({ paper, behind }) {
    if (!paper) {
      return fill(desk, h("div", { class: "narrow" },
        empty("No paper is left to read", "Every paper has been labelled or skipped.",
          h("div", { class: "actions" }, action("Download", "#/download"), undoButton())),
        stopping));
    }
    rememberNames(paper.predicted);
    fill(desk, h("div", { class: "desk" },
      textCard(paper, h("a", { href: withQuery("#/paper", { id: paper.id }) }, "Full explanation")),
      h("aside", {}, answerCard(paper, behind), stopping),
      h("div", { class: "columns" }, reasonsCard(paper), linkedCard(paper))));
  }

  // Fresh suggestions never move a digit to another class, nor drop what the user has begun.
  const mayRedraw = () => state.class_count <= DIGITS
    && !desk.querySelector(":focus, [aria-pressed=true], details[open]");

  async function catchUp(shown) {
    const mine = ++turn;
    let next = shown;
    while (!signal.aborted && mine === turn) {
      fill(stopping, next.screening && screeningCard(next.screening));
      if (!next.behind) {
        if (next !== shown && next.paper?.id === shown.paper?.id && mayRedraw()) draw(next);
        return;
      }
      await pause(700);
      if (signal.aborted || mine !== turn) return;
      next = await get("next", { find });
    }
  }

  async function advance() {
    try {
      while (!signal.aborted) {
        const [next] = await Promise.all([get("next", { find }), refreshState()]);
        if (signal.aborted) return;
        if (!next.waiting) {
          draw(next);
          scrollTo(0, 0);
          catchUp(next).catch((error) => notify(error.message, true));
          return;
        }
        if (!desk.querySelector(".loading")) fill(desk, loading("Choosing a paper…"));
        await pause(300);
      }
    } catch (error) {
      fill(desk, failure(error, advance));
    }
  }

  fill(root, taskBar(find), desk);
  listenForKeys(root, signal);
  await advance();
}
