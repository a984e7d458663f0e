"use strict";

// Users' text reaches the page only through textContent, value and Option, never as markup.
const $ = (id) => document.getElementById(id);
const FLAGGED = "flagged";
const verdictButtons = [...document.querySelectorAll("[data-verdict]")];
let state;
let queue = [];
let position = 0;
let busy = false;

const current = () => queue[position];
const childOf = (answer) => [answer.student, answer.class].filter(Boolean).join(" · ");
const withToken = (path) => path + location.search;

function say(text, isProblem = false) {
  $("message").textContent = text;
  $("message").classList.toggle("problem", isProblem);
}

async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(withToken(path), options).catch(() => {
    throw new Error("elva review is not running. Start it again, and open its new link.");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok && !reply.conflict) {
    throw new Error(reply.error || "Open the link that elva review printed.");
  }
  return reply;
}

function fillList(list, texts) {
  list.replaceChildren(
    ...texts.map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
}

function fillSelect(select, blank, values, chosen = "") {
  select.replaceChildren(new Option(blank, ""), ...values.map((value) => new Option(value, value)));
  select.value = values.includes(chosen) ? chosen : "";
}

function applyFilters() {
  const [child, word, flag] = ["child", "word", "flag"].map((id) => $(id).value);
  queue = state.answers.filter(
    (answer) =>
      (!child || childOf(answer) === child) &&
      (!word || answer.word === word) &&
      (!flag || (flag === FLAGGED ? answer.flags.length : answer.flags.includes(flag))),
  );
  position = nextOpen(-1);
  show();
}

function nextOpen(after) {
  const later = queue.findIndex((answer, index) => index > after && !answer.verdict);
  const found = later < 0 ? queue.findIndex((answer) => !answer.verdict) : later;
  return found < 0 ? queue.length : found;
}

function closingWords() {
  if (!queue.length) return "No answers match these filters.";
  const open = queue.filter((answer) => !answer.verdict).length;
  const done = open ? `${open} answers were skipped.` : "All done. Your scores are in scores.csv.";
  const found = state.agreement;
  if (!found) return done;
  const figure = (value) => (value === null ? "undefined" : value.toFixed(2));
  return (
    `${done} On ${found.n} answers from ${found.children} children, the machine gave your score ` +
    `${Math.round(100 * found.exact)}% of the time. Quadratic weighted kappa: ` +
    `${figure(found.qwk)} (95% interval ${figure(found.qwk_low)} to ${figure(found.qwk_high)}).`
  );
}

function show() {
  const answer = current();
  const decided = queue.filter((each) => each.verdict).length;
  $("progress").textContent = `${decided} of ${queue.length} decided`;
  $("card").hidden = !answer;
  $("done").hidden = Boolean(answer);
  $("audio").pause();
  if (!answer) {
    $("done").textContent = closingWords();
    return;
  }
  const item = answer.item ?? state.items[answer.word] ?? { definitions: [], examples: [] };
  const isDefinition = answer.task === "definition";
  $("card").dataset.id = answer.id;
  $("who").textContent = [`Child ${childOf(answer)}`, answer.wave].filter(Boolean).join(" · ");
  $("question").textContent = isDefinition
    ? `What does “${answer.word}” mean?`
    : `Use “${answer.word}” in a sentence.`;
  $("transcript").value = answer.transcript;
  const sure = answer.confidence ? `, ${Math.round(100 * answer.confidence)}% sure` : "";
  const machine = answer.machine === "error" ? "no score" : `${answer.machine}${sure}`;
  const people = (answer.verdicts ?? []).map((each) => `${each.reviewer}: ${each.verdict}`);
  if (answer.corrected_by) people.push(`corrected by ${answer.corrected_by}`);
  $("machine").textContent = state.blind ? "" : [`Machine: ${machine}`, ...people].join(" · ");
  fillList($("flags"), answer.flags);
  fillList($("definitions"), item.definitions);
  $("example").textContent = item.description || item.examples[0] || "";
  fillSelect($("reason"), "None", state.reasons[answer.task], answer.rubric_reason);
  fillSelect($("matched"), "None", item.definitions, answer.matched_definition);
  $("matched-field").hidden = !isDefinition;
  const labels = { ...state.rubric[answer.task], DK: "Didn't know", NR: "No response" };
  for (const button of verdictButtons) {
    button.lastElementChild.textContent = labels[button.dataset.verdict];
    button.setAttribute("aria-pressed", button.dataset.verdict === answer.verdict);
  }
  $("picture").hidden = !item.picture;
  $("picture").alt = item.description || "The item's picture";
  if (item.picture) $("picture").src = withToken(`/picture/${answer.id}`);
  $("audio").hidden = !answer.audio;
  if (answer.audio) {
    $("audio").src = withToken(`/audio/${answer.id}`);
    play();
  }
}

// A browser refuses to play before the first key press, and the controls are there for that.
const play = () => $("audio").play().catch(() => {});

// The page moves on only once the decision is on disk.
async function save(path, body, afterwards) {
  if (busy) return;
  busy = true;
  try {
    let reply = await request(path, body);
    while (reply.conflict && confirm(`${reply.error} Replace it with yours? Both are kept.`)) {
      reply = await request(path, body);
    }
    const answer = state.answers.find((each) => each.id === reply.answer.id) ?? {};
    Object.assign(answer, reply.answer);
    if (reply.conflict) {
      say(`Not saved: ${reply.error}`, true);
      show();
      return false;
    }
    state.agreement = reply.agreement;
    afterwards(answer, reply);
    if (reply.warning) say(`Saved. ${reply.warning}`, true);
    show();
    $("card").focus();
    return true;
  } catch (error) {
    say(`${path === "/api/undo" ? "Not undone" : "Not saved"}: ${error.message}`, true);
    return false;
  } finally {
    busy = false;
  }
}

async function decide(verdict) {
  const answer = current();
  if (!answer || busy) return;
  const body = { id: answer.id, verdict, reason: $("reason").value, definition: $("matched").value };
  if (isEdited() && !(await saveTranscript())) return;
  await save("/api/decide", body, () => {
    say(`Saved ${verdict} for ${answer.student}, ${answer.word}.`);
    position = nextOpen(position);
  });
}

const isEdited = () => $("transcript").value !== current().transcript.replace(/\r\n?/g, "\n");

async function saveTranscript() {
  say("Scoring again…");
  return save("/api/edit", { id: current().id, transcript: $("transcript").value }, (answer) =>
    say(answer.verdict ? "Transcript saved. The score that was given still stands." : "Transcript saved and scored again."),
  );
}

function undo() {
  save("/api/undo", {}, (answer, reply) => {
    if (!queue.includes(answer)) queue.splice(position, 0, answer);
    position = queue.indexOf(answer);
    say(reply.undone);
  });
}

function move(step) {
  if (busy) return;
  position = Math.min(queue.length, Math.max(0, position + step));
  say("");
  show();
}

function cycle(select) {
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
}

const shortcuts = {
  arrowleft: () => move(-1),
  arrowright: () => move(1),
  u: undo,
  e: () => $("transcript").focus(),
  f: () => $("child").focus(),
  r: () => cycle($("reason")),
  m: () => cycle($("matched")),
  p: () => ($("audio").paused && current()?.audio ? play() : $("audio").pause()),
  ...Object.fromEntries(
    verdictButtons.map(({ dataset }) => [dataset.key, () => decide(dataset.verdict)]),
  ),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inTranscript = event.target === $("transcript");
  // In a filter, digits pick a child, so they must not score.
  if (inTranscript || event.target.matches("header select")) {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    if (inTranscript && event.key === "Escape") $("transcript").value = current().transcript;
    if (inTranscript && isEdited()) saveTranscript();
    event.target.blur();
    $("card").focus();
    return;
  }
  const action = shortcuts[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key held down must not score a run of answers
}

async function start() {
  state = await request("/api/state");
  const distinct = (values) => [...new Set(values)].filter(Boolean).sort();
  const flags = distinct(state.answers.flatMap((answer) => answer.flags));
  fillSelect($("child"), "All", distinct(state.answers.map(childOf)));
  fillSelect($("word"), "All", distinct(state.answers.map((answer) => answer.word)));
  fillSelect($("flag"), "All answers", flags);
  $("flag").add(new Option("Any flag", FLAGGED, false, flags.length > 0), 1);
  $("flag-filter").hidden = state.blind;
  $("reviewer").textContent = state.reviewer;
  if (state.blind) $("heading").textContent = "Blind check";
  for (const id of ["child", "word", "flag"]) $(id).addEventListener("change", applyFilters);
  for (const button of verdictButtons) button.onclick = () => decide(button.dataset.verdict);
  $("previous").onclick = () => move(-1);
  $("next").onclick = () => move(1);
  $("undo").onclick = undo;
  $("audio").onerror = () => say("This recording is damaged, or has moved or changed.", true);
  document.addEventListener("keydown", onKey);
  applyFilters();
}

start().catch((error) => say(error.message, true));
