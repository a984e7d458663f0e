// Review one answer at a time, by keyboard, mouse or touch.
import { $, $$, counted, h, icon } from "./elva.js";
import { FLAGGED, Queue, agreementWords, fullName } from "./review/queue.js";
import * as session from "./review/session.js";

const { say, saySaved, state } = session;
const transcript = $("#transcript");
const verdictButtons = $$("[data-verdict]");
let queue;
let onCard = null; // the answer on screen, and its transcript as it was put there
let shownText = "";
let busy = null; // what is being saved
let inFiltersByKeyboard = false;

const isEdited = () => Boolean(onCard) && transcript.value !== shownText;
const focusCard = () => $(onCard ? "#card" : "#done").focus({ preventScroll: true });
// A browser refuses to play before the first key press, and the controls are there for that.
const play = () => $("#audio").play().catch(() => {});

function fillSelect(select, blank, values, chosen = "") {
  select.replaceChildren(new Option(blank, ""), ...values.map((value) => new Option(value, value)));
  select.value = values.includes(chosen) ? chosen : "";
}

function fitTranscript() {
  transcript.style.height = "auto";
  transcript.style.height = `${transcript.scrollHeight + 2}px`;
  $("#save").disabled = !isEdited();
}

function keepDraft() {
  if (isEdited()) sessionStorage.setItem("elva-draft", JSON.stringify({ id: onCard.id, text: transcript.value }));
  else sessionStorage.removeItem("elva-draft");
}

function setTranscript(text) {
  transcript.value = text;
  shownText = transcript.value;
  fitTranscript();
}

function showEnd() {
  const { skipped, hidden } = queue.remaining();
  const left = skipped.length + hidden.length;
  const elsewhere = session.flaggedElsewhere;
  let heading = left || elsewhere || state.unmatched ? "Done with these" : "All done";
  if (!queue.answers.length && !left) heading = state.answers.length ? "Nothing to check here" : "No answers yet";
  if (session.settling && !state.answers.length) heading = "Nothing for you to settle";
  if (queue.waiting) heading = "Learning from your score…";
  const remains = [
    skipped.length > 0 && `You skipped ${counted(skipped.length, "answer")}.`,
    hidden.length > 0 && `${counted(hidden.length, "other answer still needs", "other answers still need")} you.`,
    elsewhere > 0 && `${counted(elsewhere, "answer in another round needs", "answers in other rounds need")} you.`,
    state.unmatched > 0 && `${counted(state.unmatched, "answer has", "answers have")} no word or task yet. Assign them under Bring recordings.`,
    state.own_disagreements > 0 &&
      `${state.reviewer} is one of the raters in ${counted(state.own_disagreements, "disagreement")}, which somebody else must settle. “Checking as” sets your name.`,
    state.agreement && agreementWords(state.agreement),
  ].filter(Boolean);
  const told = queue.waiting ? "" : remains.join(" ") || "Every score is saved.";
  if ($("#done").dataset.says === heading + told) return;
  $("#done").dataset.says = heading + told;
  const onward = left
    ? h("button", { class: "primary", onclick: () => showRemaining() }, "Check them")
    : h("a", { class: "button primary", href: elsewhere ? "/review/all" : "/plan" }, elsewhere ? "Check every round" : "Plan from the results");
  $("#done").replaceChildren(
    h("span", { class: "empty-icon" }, icon("check")),
    h("h2", { id: "done-heading" }, heading),
    h("p", {}, told),
    queue.waiting || (state.blind && !left) ? "" : onward,
  );
}

function showAnswer(answer) {
  const item = session.itemOf(answer);
  const isDefinition = answer.task === "definition";
  $("#card").dataset.id = answer.id;
  $("#who").textContent = [fullName(answer) || session.childOf(answer), answer.wave].filter(Boolean).join(" · ");
  $("#question").textContent = isDefinition ? `What does “${answer.word}” mean?` : `Use “${answer.word}” in a sentence.`;
  $("#definitions").replaceChildren(...item.definitions.map((text) => h("li", {}, text)));
  $("#example").textContent = isDefinition ? "" : item.description || item.examples[0] || "";
  fillSelect($("#reason"), "None", state.reasons[answer.task], answer.rubric_reason);
  fillSelect($("#matched"), "None", item.definitions, answer.matched_definition);
  $("#matched-field").hidden = !isDefinition;
  $("#picture").hidden = !item.picture;
  $("#picture").alt = item.description || `The picture for ${answer.word}`;
  if (item.picture) $("#picture").src = `/picture/${answer.id}`;
  const labels = session.labelsFor(answer.task);
  for (const button of verdictButtons) button.lastElementChild.textContent = labels[button.dataset.verdict];
  $("#audio").hidden = !answer.audio;
  if (answer.audio) {
    $("#audio").src = `/audio/${answer.id}`;
    play();
  }
}

function showScores(answer) {
  const machine = session.settling ? [] : [session.machineOf(answer)];
  $("#machine").textContent = state.blind ? "" : [...machine, ...session.peopleOf(answer)].join(" · ");
  $("#scored-by").textContent = answer.scored_by ? `Scored by: ${answer.scored_by}` : "";
  $("#evidence").textContent = session.evidenceOf([answer]);
  $("#flags").replaceChildren(...answer.flags.map((text) => h("li", {}, text)));
  for (const button of verdictButtons) button.setAttribute("aria-pressed", button.dataset.verdict === answer.verdict);
}

/** Bring the page up to date. What is being typed, chosen or played is left alone. */
function show() {
  const answer = queue.current ?? null;
  const moved = answer !== onCard;
  const typing = !moved && isEdited();
  const decided = queue.answers.filter((each) => each.verdict).length;
  $("#progress").textContent = `${decided} of ${queue.answers.length} decided`;
  $("#card").hidden = $("#verdicts").hidden = !answer;
  $("#done").hidden = Boolean(answer);
  onCard = answer;
  if (moved) $("#audio").pause();
  if (!answer) showEnd();
  if (answer && moved) showAnswer(answer);
  if (answer && !typing && (moved || answer.transcript !== shownText)) setTranscript(answer.transcript);
  if (answer) showScores(answer);
  if (moved && $("#card").getBoundingClientRect().top < 0) scrollTo(0, 0);
}

/** Do one thing at a time, with the controls showing it. Resolves to whether it worked. */
async function perform(kind, action) {
  if (busy) return false;
  const done = action().then(
    () => true,
    (error) => {
      say(`${kind === "undo" ? "Not undone" : "Not saved"}: ${error.message}`, true);
      return false;
    },
  );
  busy = { kind, done };
  $("#dock").setAttribute("aria-busy", "true");
  const worked = await done;
  busy = null;
  $("#dock").removeAttribute("aria-busy");
  show();
  keepDraft();
  if (worked || !isEdited()) focusCard();
  return worked;
}

function saveTranscript() {
  return perform("edit", async () => {
    say("Scoring again…");
    const text = transcript.value;
    const reply = await session.save("/api/edit", onCard, { transcript: text });
    shownText = text;
    fitTranscript();
    if ("matched_definition" in reply.answer) $("#matched").value = reply.answer.matched_definition;
    const stands = reply.answer.verdict && "Transcript saved. The score that was given still stands.";
    saySaved(stands || "Transcript saved and scored again.", reply);
  });
}

/** Resolves to whether the page may go on: any correction is saved, and nothing else is under way. */
async function settled() {
  if (busy?.kind === "edit") return (await busy.done) && new Promise((resolve) => setTimeout(() => resolve(!busy)));
  return !busy && (!isEdited() || saveTranscript());
}

// The page moves on only once the decision is on disk.
async function decide(verdict) {
  const answer = onCard;
  if (!answer || !(await settled()) || answer !== onCard) return;
  await perform("verdict", async () => {
    const meaning = answer.task === "definition" && ("matched_definition" in answer || $("#matched").value);
    const fields = { verdict, reason: $("#reason").value, ...(meaning && { definition: $("#matched").value }) };
    const reply = await session.save("/api/decide", answer, fields);
    saySaved(`Saved ${verdict} for ${session.childOf(answer)}, ${answer.word}.`, reply);
    queue.seek(queue.position + 1);
  });
}

async function undo() {
  if (isEdited()) return say("Not undone: save your correction first, or press Esc in it to drop it.", true);
  if (!(await settled())) return;
  await perform("undo", async () => {
    const reply = await session.undo();
    if (reply.answer) queue.goTo(reply.answer);
    queue.update();
    onCard = null; // its reason and meaning are shown afresh
    saySaved(reply.undone, reply);
  });
}

async function move(step) {
  if (!isEdited() && !busy) say("");
  if (!(await settled())) return;
  queue.move(step);
  show();
  focusCard();
}

const filters = () => ({ child: $("#child").value, word: $("#word").value, flag: $("#flag").value });

function setFilters(chosen) {
  for (const [name, value] of Object.entries(chosen)) $(`#${name}`).value = value;
}

function startQueue() {
  queue = new Queue(filters());
  // With nothing left to decide, the answers themselves are what was asked for.
  if (!queue.current && (queue.filters.child || queue.filters.word)) queue.position = 0;
  show();
}

async function applyFilters({ target }) {
  if (!isEdited() && !busy) say("");
  if (!(await settled())) return setFilters(queue.filters);
  const { child, word, flag } = filters();
  if (target !== $("#flag") && flag && (child || word) && !new Queue(filters()).current) {
    setFilters({ flag: "" });
    say("None of these needs checking, so all are shown.");
  }
  startQueue();
  if (!inFiltersByKeyboard) focusCard();
}

function showRemaining() {
  setFilters({ child: "", word: "", flag: state.blind || session.settling ? "" : FLAGGED });
  startQueue();
  focusCard();
}

function fillFilters(chosen) {
  const distinct = (values) => [...new Set(values)].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
  fillSelect($("#child"), "All", distinct(state.answers.map(fullName)));
  fillSelect($("#word"), "All", distinct(state.answers.map((answer) => answer.word)));
  fillSelect($("#flag"), "All answers", distinct([chosen.flag !== FLAGGED && chosen.flag, ...state.answers.flatMap((answer) => answer.flags)]));
  $("#flag").add(new Option("Doubtful answers", FLAGGED), 1);
  setFilters(chosen);
}

const cycle = (select) => (select.selectedIndex = (select.selectedIndex + 1) % select.length);
const shortcuts = {
  arrowleft: () => move(-1),
  arrowright: () => move(1),
  u: undo,
  e: () => transcript.focus(),
  f: () => {
    inFiltersByKeyboard = true;
    $("#child").focus();
  },
  r: () => cycle($("#reason")),
  m: () => cycle($("#matched")),
  p: () => ($("#audio").paused && onCard?.audio ? play() : $("#audio").pause()),
  ...Object.fromEntries(Object.entries(session.KEYS).map(([key, verdict]) => [key, () => decide(verdict)])),
};

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  if (key === "Tab") inFiltersByKeyboard = true;
  // In a filter that was reached by keyboard, digits pick a child. After the mouse, they score.
  if (target === transcript || (inFiltersByKeyboard && target.matches("#filters select"))) {
    if (key !== "Enter" && key !== "Escape") return;
    event.preventDefault();
    if (target === transcript && key === "Escape") setTranscript(onCard.transcript);
    if (target === transcript && isEdited()) saveTranscript();
    inFiltersByKeyboard = false;
    keepDraft();
    return focusCard();
  }
  const action = session.shortcutsOn() && shortcuts[key.toLowerCase()];
  if (!action || (key.startsWith("Arrow") && target === $("#audio"))) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key held down must not score a run of answers
}

/** The last answer's score buttons give way to other ones, which a double click must not press. */
function swallowSecondClick(event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem("elva-draft"));
  const answer = draft && state.answers.find((each) => each.id === draft.id);
  if (!answer || answer.transcript === draft.text) return;
  queue.goTo(answer);
  show();
  transcript.value = draft.text;
  fitTranscript();
  say("Your correction is not saved yet.", true);
}

function followNews() {
  if (busy) return;
  const ended = !onCard;
  if (document.activeElement.closest("#filters") === null) fillFilters(queue.filters);
  queue.update();
  show();
  if (ended && onCard) focusCard();
}

async function start() {
  await session.start({ watched: () => onCard?.word, changed: followNews });
  fillFilters({ child: "", word: "", flag: state.answers.some((answer) => answer.flags.length) ? FLAGGED : "" });
  startQueue();
  restoreDraft();
  $("#filters").addEventListener("change", applyFilters);
  for (const button of verdictButtons) button.onclick = (event) => session.isRepeat(event) || decide(button.dataset.verdict);
  $("#undo").onclick = (event) => session.isRepeat(event) || undo();
  $("#done").addEventListener("click", swallowSecondClick, true);
  $("#previous").onclick = () => move(-1);
  $("#next").onclick = () => move(1);
  $("#save").onclick = saveTranscript;
  $("#audio").onerror = () => say(`${$("#message").textContent} This recording cannot be played. It may have moved or changed.`, true);
  transcript.oninput = () => {
    fitTranscript();
    keepDraft();
  };
  document.addEventListener("keydown", onKey);
  document.addEventListener("pointerdown", () => (inFiltersByKeyboard = false));
  addEventListener("resize", fitTranscript);
  addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
}

start().catch((error) => say(error.message, true));
