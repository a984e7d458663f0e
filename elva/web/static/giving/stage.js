// Draws the child's screen from the state that sitting.js keeps.
import { $, $$, counted, h } from "../elva.js";
import { canRead } from "./reader.js";

const BADGES = { recorded: ["good", "Saved"], DK: ["info", "Doesn't know"], NR: ["info", "No answer"], skipped: ["warn", "Skipped"] };
const TASKS = { definition: "meaning", sentence: "sentence" };

function write(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text; // or it is announced again
}

/** The controls that can be pressed now. */
export function available({ step, doing, trail, alone, microphone }) {
  if (step === "check") return microphone.live ? ["begin"] : [];
  if (step === "end") return trail.length ? ["redo-last"] : [];
  if (doing === "recording") return alone ? ["talk", "redo"] : ["talk", "redo", "dk", "nr"];
  if (doing !== "ready") return [];
  return ["read", "dk", "nr", "skip", microphone.live && "talk", trail.length && "redo"];
}

export function showProblem(...parts) {
  $("#problem").hidden = !parts.length;
  if ($("#problem").textContent !== parts.map((part) => part.textContent ?? part).join("")) $("#problem").replaceChildren(...parts);
}

export function draw(state) {
  const { sheet, step, doing, phrases, microphone } = state;
  const prompt = sheet.prompts[state.index], usable = available(state);
  for (const name of ["check", "prompt", "end"]) $(`#${name}`).hidden = $(`[data-step=${name}]`).hidden = step !== name;
  for (const label of $$("[data-say]")) label.textContent = phrases[label.dataset.say];
  for (const button of $$(".controls button")) button.setAttribute("aria-disabled", !usable.includes(button.id));
  $(".level").hidden = step === "end";
  write("#name", sheet.name);
  write("#count", step === "prompt" ? `${state.index + 1} ${phrases.of} ${sheet.prompts.length}` : "");
  if (step === "check") drawCheck(state);
  if (step === "prompt") drawPrompt(state, prompt);
  if (step === "end") {
    const left = sheet.prompts.filter((each) => !each.state).length;
    $("#redo-last").hidden = !usable.length;
    write("#end-note", left && !state.alone ? `${counted(left, "skipped question")} can be asked another day.` : phrases.endNote);
  }
  if (!state.alone) drawQuestions(state, doing === "ready" && step !== "check");
  write("#heard", microphone.heard ? phrases.heard : phrases.sayHello);
}

function drawCheck({ sheet, alone }) {
  const language = { en: "English", es: "Spanish" }[sheet.language];
  $("#no-voice").hidden = !alone || sheet.prompts.every((each) => canRead(each, sheet.language));
  write("#no-voice", `This device has no ${language} voice of its own, so questions will only be shown. A teacher can record them under “Questions and voice”.`);
}

function drawPrompt({ sheet, doing, phrases }, prompt) {
  const [before, after] = prompt.wording, recording = doing === "recording";
  if ($("#question").textContent !== before + prompt.word + after) {
    $("#question").lang = sheet.language;
    $("#question").replaceChildren(before, h("b", { lang: "en" }, prompt.word), after);
  }
  $("#picture").hidden = !prompt.picture;
  if (prompt.picture && $("#picture").getAttribute("src") !== prompt.picture) {
    $("#picture").replaceWith(h("img", { id: "picture", src: prompt.picture, alt: prompt.word }));
  }
  $("#talk").classList.toggle("recording", recording);
  $("#read").hidden = !canRead(prompt, sheet.language);
  write("#talk span", recording ? phrases.stop : phrases.talk);
  write("#status", phrases[doing === "ready" && prompt.state ? "answered" : doing]);
}

function drawQuestions({ sheet, index, step }, usable) {
  $("nav").hidden = !sheet.prompts.length;
  if (!$("#questions").children.length) {
    $("#questions").append(...sheet.prompts.map(({ word, task }, number) =>
      h("li", {}, h("button", { "data-question": number }, h("span", {}, word, " ", h("small", {}, TASKS[task])), " ", h("span")))));
  }
  $$("#questions button").forEach((button, number) => {
    const { state, skipped } = sheet.prompts[number];
    const [kind, text] = BADGES[state || (skipped && "skipped")] ?? [];
    Object.assign(button.lastChild, { className: text ? `badge ${kind}` : "", textContent: text ?? "" });
    button.setAttribute("aria-disabled", !usable);
    const current = step === "prompt" && number === index;
    button.setAttribute("aria-current", current && "step");
    if (current) $("nav").scrollTop = button.offsetTop - $("nav").offsetTop - $("nav").clientHeight / 2;
  });
}
