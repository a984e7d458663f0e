// On an adult's list: send what this browser still holds, and show what cannot be sent.
import { $, ask, go, h } from "../elva.js";
import { drop, sendLeftovers } from "./outbox.js";

function download({ name, fields, chunks }) {
  const sound = new Blob(chunks);
  const suffix = { 0x1a: "webm", 0x4f: "ogg" }[new Uint8Array(chunks[0])[0]] ?? "m4a";
  h("a", { href: URL.createObjectURL(sound), download: `${name}_${fields.word}_${fields.task}.${suffix}` }).click();
}

function notice({ take, error }) {
  async function remove() {
    if (!(await ask("Delete this answer?", "This browser has the only copy.", { yes: "Delete", danger: true }))) return;
    await drop(take);
    go();
  }
  return h("div", { class: "notice warn row" },
    h("p", { class: "grow" }, `${take.name}'s answer to “${take.fields.word}” is in this browser, and not in the gradebook. ${error.message}`),
    take.chunks.length > 0 && h("button", { class: "small", onclick: () => download(take) }, "Save as a file"),
    h("button", { class: "small danger", onclick: remove }, "Delete"));
}

const { sent, failed } = await sendLeftovers();
if (sent) go(null, "Answers that were waiting in this browser are now saved.");
$("#unsent").hidden = !failed.length;
$("#unsent").replaceChildren(...failed.map(notice));
