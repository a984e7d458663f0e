// What both review pages share: the answers, saving a decision, and keeping up with others' work.
import { $, api, ask, counted } from "../elva.js";

export const VERDICTS = ["0", "1", "2", "DK", "NR"];
export const KEYS = { 0: "0", 1: "1", 2: "2", d: "DK", n: "NR" };
const SETTLING_MS = 250;
const IDLE_MS = 4000;
const DOUBLE_TAP_MS = 450;

export const state = { answers: [], items: {}, learning: {} };
/** Words whose other answers are being scored again. */
export const learningWords = new Set();
// The last decision on each answer that this tab knowingly builds on. News never moves it, so
// replacing what arrived while the page was open always asks.
const seen = new Map();
const byId = new Map();
const round = $("#review").dataset.round;
let listener = { watched: () => null, changed: () => {} };
let changes = 0;
let timer;

export const isOpen = (answer) => !answer.verdict && answer.flags.length > 0;
export const childOf = (answer) => answer.student || "Unnamed child";
export const itemOf = (answer) => answer.item ?? state.items[answer.word] ?? { definitions: [], examples: [] };
export const labelsFor = (task) => ({ ...state.rubric[task], DK: "Didn't know", NR: "No response" });
export const machineVerdict = (answer) => VERDICTS.find((verdict) => verdict === String(answer.machine)) ?? "";
export const shortcutsOn = () => localStorage.getItem("elva-shortcuts") !== "off";
export const flaggedElsewhere = Number($("#review").dataset.elsewhere);
export const settling = $("#review").dataset.settle;

export function say(text, isProblem = false) {
  $("#message").textContent = text;
  $("#message").classList.toggle("problem", isProblem);
}

function address(path, query = {}) {
  // `sealed` keeps a blind check's running agreement out of the replies.
  const given = { ...query, sealed: 1, settle: settling, reviewer: sessionStorage.getItem("elva-reviewer") };
  return `${path}?${new URLSearchParams(Object.entries(given).filter(([, value]) => value))}`;
}

function merge(answer, { own = false } = {}) {
  if (own || !seen.has(answer.id)) seen.set(answer.id, answer.seen);
  if (byId.has(answer.id)) return Object.assign(byId.get(answer.id), answer);
  byId.set(answer.id, answer);
  state.answers.push(answer);
  return answer;
}

/** Fetch one word's answers, or all. False if a decision was saved meanwhile, so that they are stale. */
export async function load(word) {
  const before = changes;
  const { answers, items, unmatched, ...rest } = await api(address("/api/state", { round, word }));
  if (before !== changes) return false;
  Object.assign(state, rest, !word && { unmatched });
  Object.assign(state.items, items);
  const kept = new Set(answers.map((answer) => merge(answer).id));
  const gone = state.answers.filter((answer) => (!word || answer.word === word) && !kept.has(answer.id));
  for (const answer of gone) {
    byId.delete(answer.id);
    state.answers.splice(state.answers.indexOf(answer), 1);
  }
  const { problem } = state.learning;
  const told = problem && `Your scores are saved, but elva could not learn from them. ${problem}`;
  if ($("#learning-problem").textContent !== told) $("#learning-problem").textContent = told;
  $("#learning-problem").hidden = !problem;
  return true;
}

async function refresh(word, expected) {
  const open = state.answers.filter(isOpen);
  if (!(await load(word))) return;
  const settled = open.filter((answer) => !answer.verdict && !answer.flags.length).length;
  if (!state.learning.busy) learningWords.delete(word);
  if (expected && settled && !$("#message").matches(".problem")) {
    $("#message").append(` ${counted(settled, "other answer no longer needs", "other answers no longer need")} you.`);
  }
  listener.changed();
}

async function keepUp() {
  const words = learningWords.size ? [...learningWords] : document.hidden ? [] : [listener.watched()];
  // A stopped server is reported when the person next does something.
  for (const word of words.filter(Boolean)) {
    await refresh(word, learningWords.has(word)).catch(() => {
      if (learningWords.delete(word)) listener.changed();
    });
  }
  schedule();
}

function schedule(wait = learningWords.size ? SETTLING_MS : IDLE_MS) {
  clearTimeout(timer);
  timer = setTimeout(keepUp, wait);
}

async function post(path, body) {
  changes += 1;
  try {
    return await api(address(path), body);
  } finally {
    changes += 1;
  }
}

function took(reply) {
  const answer = merge(reply.answer, { own: true });
  state.agreement = reply.agreement;
  if (!state.blind && !settling) {
    learningWords.add(answer.word);
    schedule(50);
  }
  return { ...reply, answer };
}

/** Save a verdict or a correction of `answer`. It asks before it replaces one that came meanwhile. */
export async function save(path, answer, fields) {
  let known = seen.get(answer.id);
  for (;;) {
    try {
      return took(await post(path, { id: answer.id, seen: known, ...fields }));
    } catch (error) {
      if (!error.body?.conflict) throw error;
      known = merge(error.body.answer).seen;
      const question = `${error.message} Both are kept, and the later one counts.`;
      if (!(await ask("Use yours instead?", question, { yes: "Use mine", no: "Keep theirs" }))) throw error;
    }
  }
}

export async function undo() {
  const reply = await post("/api/undo", {});
  const here = byId.has(reply.answer.id);
  if (here) took(reply);
  if (here) await load(state.blind || settling ? undefined : reply.answer.word).catch(() => {});
  return { ...reply, answer: byId.get(reply.answer.id) };
}

/** Accept the machine's scores of `answers`, and return those that were still as they were shown. */
export async function accept(answers) {
  const shown = answers.map((answer) => [answer.id, { verdict: machineVerdict(answer), seen: answer.seen }]);
  const reply = await post("/api/accept", Object.fromEntries(shown));
  return { ...reply, answers: reply.answers.map((answer) => merge(answer, { own: true })) };
}

/** Say that something was saved, with the server's `warning` if scores.csv could not follow. */
export const saySaved = (text, { warning }) => say(warning ? `${text} ${warning}` : text, Boolean(warning));

export function peopleOf(answer) {
  const given = (answer.verdicts ?? []).map(({ reviewer, verdict, accepted, blind, settles }) =>
    `${reviewer} ${accepted ? "accepted" : settles ? "settled it as" : "gave"} ${verdict}${blind ? " blind" : ""}`);
  return answer.corrected_by ? [...given, `corrected by ${answer.corrected_by}`] : given;
}

export function machineOf(answer) {
  const sure = answer.confidence ? `, ${Math.round(100 * answer.confidence)}% sure` : "";
  return `Machine: ${machineVerdict(answer) || "no score"}${sure}`;
}

const RESTS_ON = {
  definition: "its definition alone",
  written: "model-written sample answers",
  reviewed: "your own decisions and samples",
};

/** What the scores of `answers` rest on, if that is not people's ratings of their word. */
export function evidenceOf(answers) {
  const kinds = Object.keys(RESTS_ON).filter((kind) => answers.some((answer) => answer.evidence === kind));
  if (!kinds.length) return "";
  return `No human-rated evidence for this word: scores rest on ${kinds.map((kind) => RESTS_ON[kind]).join(", or on ")}.`;
}

let lastTap = -Infinity;
let touching = false;
document.addEventListener("pointerdown", (event) => (touching = event.pointerType === "touch"), true);

/** Whether a click is the second half of a double click or a double tap. */
export function isRepeat(event) {
  if (!event.detail) return false;
  const soon = touching && event.timeStamp - lastTap < DOUBLE_TAP_MS;
  lastTap = event.timeStamp;
  return event.detail > 1 || soon;
}

function offerSettings() {
  $("#reviewer").textContent = $("#reviewer-name").value = state.reviewer;
  $("#shortcuts").checked = shortcutsOn();
  $("#settings-form").addEventListener("submit", (event) => {
    event.preventDefault();
    sessionStorage.setItem("elva-reviewer", $("#reviewer-name").value.replace(/\s+/g, " ").trim());
    localStorage.setItem("elva-shortcuts", $("#shortcuts").checked ? "on" : "off");
    location.reload();
  });
}

/** Two raters may share a login, and the second must not take the first one's work for her own. */
function sayWhoseCheck() {
  const done = state.answers.filter((answer) => answer.verdict).length;
  $("#resumed span").textContent = `This is ${state.reviewer}'s check, with ${counted(done, "answer")} scored earlier.`;
  $("#resumed").hidden = !done;
}

/** Load the answers. `changed` is then called when the word that is `watched` has news. */
export async function start(page) {
  await load();
  listener = page;
  offerSettings();
  if (state.blind) sayWhoseCheck();
  if (state.blind || settling) return;
  schedule();
  document.addEventListener("elva:scored", () => load().then(page.changed, () => {}));
}
