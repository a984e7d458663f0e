// One answer as a row of the by-word page, and the groups that rows are sorted into.
import { $, $$, counted, h, icon } from "../elva.js";
import { playButton } from "./player.js";
import * as session from "./session.js";

const TASKS = { definition: "Meaning", sentence: "Sentence" };
const byName = new Intl.Collator("en", { numeric: true });

export const scoreOf = (answer) => answer.verdict || session.machineVerdict(answer);
export const groupOf = (answer) => (session.isOpen(answer) || !scoreOf(answer) ? "doubtful" : `${answer.task} ${scoreOf(answer)}`);
export const nameOf = (answer) => `${session.childOf(answer)}'s ${TASKS[answer.task].toLowerCase()}`;

function newRow(answer, group) {
  const labels = session.labelsFor(answer.task);
  const choices = session.VERDICTS.map((verdict) =>
    h("button", { type: "button", "data-verdict": verdict, title: labels[verdict], "aria-label": `${verdict}: ${labels[verdict]}` }, verdict));
  const row = h("li", { class: "answer", "data-id": answer.id, "data-group": group, "data-first": session.machineVerdict(answer) },
    answer.audio ? playButton(answer.id, `Play ${nameOf(answer)}`) : h("span", { class: "typed", title: "A written answer" }, icon("note")),
    h("div", { class: "said" },
      h("p", { class: "who" }, h("b", {}, session.childOf(answer)), group === "doubtful" && h("span", { class: "badge" }, TASKS[answer.task])),
      h("p", { class: "text" }),
      h("p", { class: "doubts" }),
      h("p", { class: "hint" })),
    h("div", { class: "tools" },
      h("button", { type: "button", class: "quiet square", "data-edit": true, title: "Correct the transcript", "aria-label": `Correct ${nameOf(answer)}` }, icon("edit")),
      h("div", { class: "choices", role: "group", "aria-label": `Score ${nameOf(answer)}` }, choices)));
  updateRow(row, answer);
  return row;
}

/** Rows change in place: one that moved would put another child's buttons under the pointer. */
export function updateRow(row, answer) {
  const machine = session.machineVerdict(answer);
  const was = !answer.verdict && machine !== row.dataset.first && `was ${row.dataset.first || "no score"}`;
  $(".text", row).textContent = answer.transcript || (machine ? "(nothing was said)" : "(no transcript)");
  $(".text", row).classList.toggle("muted", !answer.transcript);
  $(".doubts", row).textContent = answer.verdict ? "" : answer.flags.join(" ");
  $(".hint", row).textContent = [session.machineOf(answer), was, answer.scored_by, ...session.peopleOf(answer)].filter(Boolean).join(" · ");
  row.classList.toggle("rescored", Boolean(was));
  for (const button of $$("[data-verdict]", row)) {
    button.setAttribute("aria-pressed", button.dataset.verdict === answer.verdict);
    button.classList.toggle("suggested", !answer.verdict && button.dataset.verdict === machine);
  }
}

function section(group, heading, answers) {
  const id = `group-${group.replace(" ", "-")}`;
  return h("section", { class: `card group ${group === "doubtful" ? group : ""}`, "aria-labelledby": id },
    h("h3", { id }, ...heading, h("span", { class: "muted" }, counted(answers.length, "answer"))),
    h("ul", { class: "list" }, answers.map((answer) => newRow(answer, group))));
}

/** The doubtful first, in the order that teaches most. Then each task, from the highest score down. */
export function groups(answers) {
  const members = (group) => answers.filter((answer) => groupOf(answer) === group);
  const doubtful = members("doubtful").sort((a, b) => (b.worth ?? 0) - (a.worth ?? 0));
  const sections = doubtful.length ? [section("doubtful", [icon("warning"), "Check these first"], doubtful)] : [];
  for (const [task, name] of Object.entries(TASKS)) {
    for (const verdict of ["2", "1", "0", "DK", "NR"]) {
      const found = members(`${task} ${verdict}`).sort((a, b) => byName.compare(a.student, b.student));
      const chip = h("span", { class: `score score-${verdict.toLowerCase()}` }, verdict);
      if (found.length) sections.push(section(`${task} ${verdict}`, [chip, `${name}: ${session.labelsFor(task)[verdict]}`], found));
    }
  }
  return sections;
}
