// One child's turn: the microphone check, each prompt, and the end.
import { $, api, h } from "../elva.js";
import "./adult.js";
import { Microphone, pause } from "./microphone.js";
import * as outbox from "./outbox.js";
import { phrasesFor } from "./phrases.js";
import { canRead, readAloud } from "./reader.js";
import { available, draw, showProblem } from "./stage.js";

const KEYS = { " ": ["begin", "talk"], p: ["read"], d: ["dk"], n: ["nr"], s: ["skip"], r: ["redo", "redo-last"] };
const alone = document.body.classList.contains("alone-way");
const sheet = await loadSheet();
const phrases = phrasesFor(alone, sheet.language);
const microphone = new Microphone(() => update());
// `trail` holds the prompts that were left on this visit, for Redo to go back along.
const state = { sheet, phrases, alone, microphone, step: "check", doing: "ready", index: -1, trail: [] };
let recording, answering;

async function loadSheet() {
  for (;;) {
    await outbox.sendLeftovers();
    try {
      const loaded = await api(`${location.pathname}/sheet`);
      showProblem();
      return loaded;
    } catch (error) {
      showProblem(error.message);
      await pause(3000);
    }
  }
}

function update(changes) {
  draw(Object.assign(state, changes));
}

function show(index) {
  showProblem();
  update({ index, step: index < 0 ? "end" : "prompt", doing: "ready" });
  if (index < 0) {
    microphone.close();
    $("#microphone-problem").hidden = true;
    return $("#end h2").focus();
  }
  $("#talk").focus();
  if (!microphone.live) microphone.open();
  if (alone && canRead(sheet.prompts[index], sheet.language)) read();
}

/** The next prompt that is neither answered nor skipped, or -1. */
function following() {
  const open = sheet.prompts.flatMap((each, number) => (each.state || each.skipped ? [] : [number]));
  return open.find((number) => number > state.index) ?? open[0] ?? -1;
}

function moveOn() {
  state.trail.push(state.index);
  show(following());
}

// Nothing can be recorded until this is over, which keeps the prompt out of the take.
async function read() {
  update({ doing: "reading" });
  if (!(await readAloud(sheet.prompts[state.index], sheet.language))) showProblem(phrases.unread);
  update({ doing: "ready" });
}

/** Answer this prompt with a take of `kind`, which `fill` completes. It may return false to drop it. */
function answer(kind, fill = () => true) {
  const prompt = sheet.prompts[state.index];
  const fields = { book: sheet.book, word: prompt.word, task: prompt.task, kind, replaces: prompt.receipt };
  showProblem();
  update({ doing: "saving" });
  return outbox.withTake(`${location.pathname}/takes`, sheet.name, fields, async (take) => {
    if (!(await fill(take))) return outbox.drop(take).then(() => update({ doing: "ready" }));
    update({ doing: "saving" });
    await outbox.keep(take);
    const saved = await deliver(take);
    if (!saved?.state) return update({ doing: "ready" });
    Object.assign(prompt, saved);
    moveOn();
  });
}

async function deliver(take) {
  for (;;) {
    try {
      const saved = await outbox.send(take);
      if (!saved.state) showProblem(phrases.unheard);
      return saved;
    } catch (error) {
      const cause = h("span", { lang: "en" }, error.message);
      if (error.body.unreadable) return showProblem(phrases.unheard);
      if (outbox.isRefusal(error)) return showProblem(h("span", { lang: "en" }, "Not saved. "), cause);
      showProblem(`${phrases.unsaved} `, cause);
      await pause(2000);
    }
  }
}

// Until it is stopped a take counts as interrupted, which is what a reload finds it to be.
async function record(take) {
  try {
    recording = microphone.record(sheet.seconds, (chunk) => {
      take.chunks.push(chunk);
      outbox.keep(take);
    });
  } catch (error) {
    return showProblem(`The recording could not start: ${error.message}`);
  }
  update({ doing: "recording" });
  if (await recording.ended) take.fields.kind = "sound";
  return !recording.dropped;
}

async function dropRecording() {
  if (state.doing !== "recording") return;
  update({ doing: "saving" });
  recording.dropped = true;
  recording.halt();
  await answering;
}

const ACTIONS = {
  begin: () => show(following()),
  talk() {
    if (state.doing === "ready") return (answering = answer("interrupted", record));
    update({ doing: "saving" });
    recording.stop();
  },
  read,
  dk: () => dropRecording().then(() => answer("DK")),
  nr: () => dropRecording().then(() => answer("NR")),
  skip() {
    sheet.prompts[state.index].skipped = true;
    moveOn();
  },
  redo: () => (state.doing === "recording" ? dropRecording() : show(state.trail.pop())),
  "redo-last": () => show(state.trail.pop()),
};

function press(...ids) {
  const id = ids.find((each) => available(state).includes(each));
  if (!id) return;
  if (state.step === "prompt") $("#talk").focus(); // so that Space always means the same
  ACTIONS[id]();
}

$("main").addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  // A double click's second half would answer the next prompt.
  if (!button || detail > 1 || button.getAttribute("aria-disabled") === "true") return;
  if (button.dataset.question) show(Number(button.dataset.question));
  else press(button.id);
});

$("main").addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
  if (event.repeat && key !== "Tab") return event.preventDefault();
  const ids = KEYS[key.toLowerCase()];
  if (!ids || (key === " " ? target.matches("button") : alone)) return;
  event.preventDefault();
  press(...ids);
});

async function offerMicrophones() {
  const choices = await microphone.choices();
  $("#choose-microphone").hidden = choices.length < 2;
  $("#choose-microphone select").replaceChildren(...choices.map((each) => new Option(each.label, each.deviceId, false, each.inUse)));
}

$("#choose-microphone select").addEventListener("change", ({ target }) => microphone.open(target.value));
window.speechSynthesis?.addEventListener("voiceschanged", () => update());
if (alone) document.documentElement.lang = sheet.language;
if (following() < 0) show(-1);
else {
  update();
  $("#begin").focus();
  await microphone.open();
  offerMicrophones();
}
