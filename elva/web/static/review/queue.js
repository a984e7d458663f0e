// The order in which the one-at-a-time page asks, and what it says at the end.
import { counted } from "../elva.js";
import { isOpen, learningWords, settling, state } from "./session.js";

export const FLAGGED = "flagged";
export const fullName = (answer) => [answer.student, answer.class].filter(Boolean).join(" · ");

const teachingOrder = (a, b) => isOpen(b) - isOpen(a) || (b.worth ?? 0) - (a.worth ?? 0);

export class Queue {
  /** `filters` has a `child`, a `word` and a `flag`, each of which may be empty. */
  constructor(filters) {
    this.filters = filters;
    this.answers = state.answers.filter((answer) => this.fits(answer)).sort(teachingOrder);
    const decided = this.answers.filter((answer) => answer.verdict);
    this.answers = [...decided, ...this.answers.filter((answer) => !answer.verdict)];
    this.position = decided.length;
    this.waiting = false;
  }

  get current() {
    return this.answers[this.position];
  }

  fits(answer) {
    const { child, word, flag } = this.filters;
    return (
      (!child || fullName(answer) === child) &&
      (!word || answer.word === word) &&
      (!flag || (flag === FLAGGED ? answer.flags.length > 0 : answer.flags.includes(flag)))
    );
  }

  /** Follow new scores: what is no longer in doubt leaves. The answer on screen never moves. */
  update() {
    const { current } = this;
    const present = new Set(state.answers);
    const stays = (answer) => present.has(answer) && (answer === current || answer.verdict || this.fits(answer));
    const past = this.answers.slice(0, this.position).filter(stays);
    const shown = current && present.has(current) ? [current] : [];
    const placed = new Set([...past, ...shown]);
    const later = new Set(this.answers.slice(this.position).filter(stays));
    for (const answer of state.answers) if (!answer.verdict && this.fits(answer)) later.add(answer);
    const ahead = [...later].filter((answer) => !placed.has(answer)).sort(teachingOrder);
    const atEnd = !current && !ahead.some((answer) => !answer.verdict);
    this.answers = [...past, ...shown, ...ahead];
    this.position = atEnd ? this.answers.length : past.length;
    if (!shown.length && !atEnd) this.seek(past.length);
    else this.waiting = false;
  }

  /** Go to the first undecided answer from `start` on, putting off those that may be about to settle. */
  seek(start) {
    const open = (answer, index) => index >= start && !answer.verdict;
    const found = this.answers.findIndex((answer, index) => open(answer, index) && !awaitsTwin(answer));
    this.waiting = found < 0 && this.answers.some(open);
    const ahead = this.answers.splice(start);
    const next = found < 0 ? [] : ahead.splice(found - start, 1);
    this.answers.push(...ahead.filter((answer) => answer.verdict));
    this.position = this.answers.length;
    // While it waits, the answers that were put off are left out. `update` brings them back.
    if (found >= 0) this.answers.push(...next, ...ahead.filter((answer) => !answer.verdict));
  }

  move(step) {
    this.position = Math.min(this.answers.length, Math.max(0, this.position + step));
    this.waiting = false;
  }

  goTo(answer) {
    if (!this.answers.includes(answer)) this.answers.splice(this.position, 0, answer);
    this.position = this.answers.indexOf(answer);
    this.waiting = false;
  }

  /** The answers that still need a person: those that were skipped, and those that the filters hide. */
  remaining() {
    const here = new Set(this.answers);
    const open = state.answers.filter((answer) => (state.blind || settling ? !answer.verdict : isOpen(answer)));
    return { skipped: open.filter((answer) => here.has(answer)), hidden: open.filter((answer) => !here.has(answer)) };
  }
}

function awaitsTwin(answer) {
  if (!state.learning.on || !answer.plain || !learningWords.has(answer.word)) return false;
  return state.answers.some(
    (other) => other.verdict && ["word", "task", "plain"].every((name) => other[name] === answer[name]),
  );
}

export function agreementWords(found) {
  const figure = (value) => (value === null ? "undefined" : value.toFixed(2));
  return (
    `On ${counted(found.n, "answer")} from ${counted(found.children, "child", "children")}, the machine gave ` +
    `${state.reviewer}'s score ${Math.round(100 * found.exact)}% of the time. Quadratic weighted kappa: ` +
    `${figure(found.qwk)} (95% interval ${figure(found.qwk_low)} to ${figure(found.qwk_high)}).`
  );
}
