// Review one word's answers on a page.
import { $, $$, ask, counted, h, icon, showError } from "../elva.js";
import { playButton, stop } from "./player.js";
import { groupOf, groups, nameOf, updateRow } from "./rows.js";
import * as session from "./session.js";

const { say, saySaved, state } = session;
const transcript = $("#transcript");
let word = null;
let correcting = null;
let pending = Promise.resolve();
let underWay = 0;

const words = () => [...new Set(state.answers.map((answer) => answer.word))].sort();
const answersTo = (name) => state.answers.filter((answer) => answer.word === name);
const rows = () => $$("#groups .answer");
const answerOf = (row) => state.answers.find((answer) => answer.id === row.dataset.id);
const isUndecided = (answer) => !answer.verdict;
/** Only what is on the page can be accepted, and never an answer without a score. */
const acceptable = () => rows().map(answerOf).filter((answer) => answer && isUndecided(answer) && session.machineVerdict(answer));
const isEdited = () => $("#correction").open && transcript.value !== transcript.defaultValue.replace(/\r\n?/g, "\n");

function nextWord() {
  const all = words();
  const onward = [...all.slice(all.indexOf(word) + 1), ...all].filter((name) => name !== word);
  const having = (test) => onward.find((name) => answersTo(name).some(test));
  return having(session.isOpen) ?? having(isUndecided);
}

function showWords() {
  const chips = words().map((name) => {
    const doubtful = answersTo(name).filter(session.isOpen).length;
    const done = !answersTo(name).some(isUndecided);
    const unrated = session.evidenceOf(answersTo(name));
    return h("button", { type: "button", "data-word": name, "aria-pressed": name === word },
      name,
      unrated && h("span", { title: "No human-rated evidence", role: "img", "aria-label": "no human-rated evidence" }, "†"),
      doubtful > 0 && h("span", { class: "badge warn" }, `${doubtful}`, h("span", { class: "visually-hidden" }, " to check")),
      done && h("span", { class: "done", role: "img", "aria-label": "done" }, icon("check")));
  });
  // Replacing a button would take the keyboard's place, so only what differs is.
  if (chips.length !== $("#words").children.length) return $("#words").replaceChildren(...chips);
  [...$("#words").children].forEach((old, index) => {
    if (old.isEqualNode(chips[index])) return;
    old.dataset.word = chips[index].dataset.word;
    old.setAttribute("aria-pressed", old.dataset.word === word);
    old.replaceChildren(...chips[index].childNodes);
  });
}

function showAbout() {
  const [first] = answersTo(word);
  const item = session.itemOf(first);
  $("#about").replaceChildren(
    h("h2", { id: "word", class: "word", tabindex: -1 }, word),
    h("div", { class: "grow" },
      h("ul", {}, item.definitions.map((text) => h("li", {}, text))),
      h("p", { id: "evidence", class: "hint" })),
    item.picture ? h("img", { src: `/picture/${first.id}`, alt: item.description || `The picture for ${word}` }) : "",
  );
}

function showNotes() {
  const { flaggedElsewhere } = session;
  const note = (text, href, link) => h("p", { class: "notice" }, `${text} `, h("a", { href }, link));
  const notes = [
    state.unmatched > 0 && note(`${counted(state.unmatched, "answer has", "answers have")} no word or task yet.`, "/bring", "Assign them"),
    flaggedElsewhere > 0 && note(`${counted(flaggedElsewhere, "answer in another round needs", "answers in other rounds need")} you.`, "/review/all", "Check every round"),
  ].filter(Boolean);
  if (notes.map((each) => each.textContent).join("") !== $("#notes").textContent) $("#notes").replaceChildren(...notes);
  $("#notes").hidden = !notes.length;
}

/** Bring the page up to date without moving a row. */
function update() {
  if (!answersTo(word).length && (word || words().length)) return open(words()[0] ?? null);
  showWords();
  showNotes();
  $("#nothing").hidden = Boolean(word);
  $("#about").hidden = $("#dock").hidden = !word;
  if (!word) return;
  // A decided answer keeps the score that it had, so it says little of what the others rest on now.
  const evidence = session.evidenceOf(answersTo(word).filter(isUndecided)) || session.evidenceOf(answersTo(word));
  $("#evidence").textContent = [evidence && `† ${evidence}`, !state.learning.on && "Learning is off, so your scores change no others."].filter(Boolean).join(" ");
  // A row that shrank when its doubt went would slide the next one under the pointer.
  const heights = new Map(rows().map((row) => [row, row.getBoundingClientRect().height]));
  for (const [row, height] of heights) {
    row.style.minHeight = `${height}px`;
    if (answerOf(row)) updateRow(row, answerOf(row));
    else row.remove();
  }
  const fresh = answersTo(word).length - rows().length;
  $("#sort").textContent = fresh ? `Show ${counted(fresh, "new answer")}` : "Sort again";
  $("#sort").hidden = !fresh && rows().every((row) => row.dataset.group === groupOf(answerOf(row)));
  const rest = acceptable().length;
  $("#accept").textContent = rest ? `Accept the rest (${rest})` : nextWord() ? `Next word: ${nextWord()}` : "Plan from the results";
}

function open(name) {
  stop();
  word = name;
  if (word) {
    history.replaceState(null, "", `#${encodeURIComponent(word)}`);
    showAbout();
  }
  $("#groups").replaceChildren(...groups(answersTo(word)));
  update();
}

function turnTo(name) {
  open(name);
  scrollTo(0, 0);
  $("#word").focus({ preventScroll: true });
}

/** Actions are kept and done in turn, so none is dropped while another is saved. */
function enqueue(failure, action) {
  underWay += 1;
  $("#dock").setAttribute("aria-busy", "true");
  pending = pending.then(action).catch((error) => say(`${failure}: ${error.message}`, true)).then(() => {
    underWay -= 1;
    if (!underWay) $("#dock").removeAttribute("aria-busy");
    update();
  });
}

function decide(answer, verdict) {
  enqueue("Not saved", async () => {
    if (answer.verdict === verdict && answer.decided_by === state.reviewer && !answer.accepted) return;
    const reply = await session.save("/api/decide", answer, { verdict });
    saySaved(`Saved ${verdict} for ${session.childOf(answer)}, ${answer.word}.`, reply);
  });
}

function acceptRest() {
  if (!acceptable().length) return nextWord() ? turnTo(nextWord()) : location.assign("/plan");
  // What she accepts is what she saw when she pressed, whatever is saved or learnt first.
  const shown = acceptable().map((answer) => ({ ...answer }));
  enqueue("Not saved", async () => {
    const rest = shown.filter(({ id }) => acceptable().some((answer) => answer.id === id));
    const doubtful = rest.filter(session.isOpen).length;
    const warning = `${counted(doubtful, "of these is", "of these are")} still in doubt. Accept only what you have read or heard.`;
    if (doubtful && !(await ask("Accept the doubtful ones too?", warning, { yes: "Accept them all" }))) return;
    const reply = await session.accept(rest);
    const [{ word: name }] = shown;
    await session.load(name).catch(() => {});
    const changed = rest.length - reply.answers.length;
    const unscored = answersTo(name).filter((answer) => isUndecided(answer) && !session.machineVerdict(answer)).length;
    saySaved([
      `Accepted ${counted(reply.answers.length, "score")} for ${name}.`,
      changed && `${changed} changed meanwhile and ${changed > 1 ? "were" : "was"} left.`,
      unscored && `${counted(unscored, "answer has", "answers have")} no score, so only you can give one.`,
    ].filter(Boolean).join(" "), reply);
    open(word);
  });
}

function undo() {
  enqueue("Not undone", async () => {
    const reply = await session.undo();
    if (reply.answer && reply.answer.word !== word) open(reply.answer.word);
    rows().find((row) => row.dataset.id === reply.answer?.id)?.scrollIntoView({ block: "nearest" });
    saySaved(reply.undone, reply);
  });
}

function startCorrection(answer) {
  correcting = answer;
  transcript.value = transcript.defaultValue = answer.transcript;
  $("#correction-who").textContent = `${nameOf(answer)} for “${answer.word}”`;
  $("#correction-play").replaceChildren(answer.audio ? playButton(answer.id, "Play") : "");
  showError($("#correction-form"), "");
  $("#correction").showModal();
}

async function saveCorrection(event) {
  event.preventDefault();
  const form = $("#correction-form");
  if (form.hasAttribute("aria-busy")) return;
  if (!isEdited()) return $("#correction").close();
  form.setAttribute("aria-busy", "true");
  transcript.readOnly = true;
  try {
    const reply = await session.save("/api/edit", correcting, { transcript: transcript.value });
    saySaved(reply.answer.verdict ? "Transcript saved. The score that was given still stands." : "Transcript saved and scored again.", reply);
    $("#correction").close();
  } catch (error) {
    showError(form, `Not saved: ${error.message}`);
  }
  form.removeAttribute("aria-busy");
  transcript.readOnly = false;
  update();
}

async function leaveCorrection(event) {
  if (!isEdited()) return;
  event.preventDefault();
  event.stopPropagation();
  const options = { yes: "Drop it", no: "Keep editing", danger: true };
  if (await ask("Drop your correction?", "It has not been saved.", options)) $("#correction").close();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  const key = event.key.toLowerCase();
  const row = event.target.closest(".answer");
  const step = (by) => () => $("button", rows()[rows().indexOf(row) + by] ?? row).focus();
  const actions = row ? { arrowdown: step(1), arrowup: step(-1) } : {};
  if (session.shortcutsOn() && !event.repeat) {
    actions.u = undo;
    if (row) Object.assign(actions, { p: () => $("[data-play]", row)?.click(), e: () => startCorrection(answerOf(row)) });
    if (row && session.KEYS[key]) actions[key] = () => decide(answerOf(row), session.KEYS[key]);
  }
  if (!actions[key]) return;
  event.preventDefault();
  actions[key]();
}

function onRowClick({ target }) {
  const row = target.closest(".answer");
  const verdict = target.closest("[data-verdict]")?.dataset.verdict;
  if (verdict) decide(answerOf(row), verdict);
  if (target.closest("[data-edit]")) startCorrection(answerOf(row));
}

async function start() {
  await session.start({ watched: () => word, changed: update });
  const asked = words().find((name) => `#${encodeURIComponent(name)}` === location.hash);
  open(asked ?? nextWord() ?? words()[0] ?? null);
  $("#words").onclick = ({ target }) => target.closest("[data-word]") && open(target.closest("[data-word]").dataset.word);
  $("#groups").onclick = onRowClick;
  $("#accept").onclick = (event) => session.isRepeat(event) || acceptRest();
  $("#undo").onclick = (event) => session.isRepeat(event) || undo();
  $("#sort").onclick = () => turnTo(word);
  $("#correction-form").onsubmit = saveCorrection;
  $("#correction [data-close]").onclick = leaveCorrection;
  $("#correction").onclose = stop;
  $("#correction").onkeydown = (event) => {
    if (event.key === "Escape") leaveCorrection(event);
    if (event.key === "Enter" && event.target === transcript && !event.isComposing) saveCorrection(event);
  };
  document.addEventListener("keydown", onKey);
  addEventListener("resize", () => rows().forEach((row) => row.style.removeProperty("min-height")));
  addEventListener("beforeunload", (event) => (isEdited() || underWay) && event.preventDefault());
}

start().catch((error) => showError($("#main"), error.message));
