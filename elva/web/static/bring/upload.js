// Sends what she drops or chooses, a file at a time, and asks about names that the class lacks.
import { $, $$, api, counted, go, h, working } from "../elva.js";
import { takeFiles } from "../files.js";

const form = $("#upload");
const limits = JSON.parse(form.dataset.limits);
let batch = null; // the address of the files that are sent and not yet filed

function check(files) {
  if (!files.length) throw new Error("That holds no files.");
  if (files.length > limits.files) throw new Error(`Bring at most ${counted(limits.files, "file")} at a time.`);
  const large = files.find(([, file]) => file.size > limits.bytes);
  if (large) throw new Error(`${large[1].name} is over the limit of ${limits.bytes / 1e6} MB for one file. If it is a zip, unpack it and bring the folder.`);
}

function tell(text, share) {
  $("#sending").hidden = !text;
  $("#sending-text").textContent = text;
  $("#sending progress").value = share;
}

/** Resolves to each name's choice, or to null if she closes the dialog. */
function whoAre(strangers) {
  const dialog = $("#strangers");
  const choices = strangers.map(() => $("#stranger-choice").content.firstElementChild.cloneNode(true));
  $("#stranger-fields").replaceChildren(...strangers.map(([name, answers], place) => h("label", { class: "stranger" },
    h("span", {}, h("b", {}, name), " ", h("span", { class: "hint" }, counted(answers, "answer"))), choices[place])));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    resolve(dialog.returnValue ? Object.fromEntries(strangers.map(([name], place) => [name, choices[place].value])) : null);
  }, { once: true }));
}

const bring = (finding) => working(form, async () => {
  const files = await finding;
  check(files);
  batch = `/bring/upload/${crypto.randomUUID()}`;
  try {
    for (const [place, [name, file]] of files.entries()) {
      tell(`Copying ${place + 1} of ${counted(files.length, "file")}`, place / files.length);
      await api(`${batch}?${new URLSearchParams({ name })}`, file);
    }
    tell("Reading the names…", 1);
    const asked = { round_id: form.dataset.round, sessions: form.elements.sessions.value };
    let answer = await api(`${batch}/file`, asked);
    if (answer.strangers) {
      const who = await whoAre(answer.strangers);
      if (!who) throw new Error("Nothing was added.");
      answer = await api(`${batch}/file`, { ...asked, who });
    }
    batch = null;
    go(`/bring?round=${form.dataset.round}`, answer.said, answer.notes);
  } finally {
    tell("", 0);
    abandon();
  }
});

function abandon() {
  if (batch) navigator.sendBeacon(`${batch}/cancel`);
  batch = null;
}

takeFiles(form, limits.files, bring);
$("#all-new").addEventListener("click", () => $$("#stranger-fields select").forEach((choice) => { choice.value = "new"; }));
addEventListener("beforeunload", (event) => batch && event.preventDefault());
addEventListener("pagehide", abandon);
