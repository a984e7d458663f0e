// Files that are dropped on the page, or picked with a [data-choose] button.
import { $$ } from "./elva.js";

/** [path, File] for each file under a dropped entry. It stops soon after `most`. */
async function walk(entry, most) {
  if (entry.isFile) return [[entry.fullPath, await new Promise((found, failed) => entry.file(found, failed))]];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise((found, failed) => reader.readEntries(found, failed))).length;) {
    for (const inner of some) files.push(...(await walk(inner, most)));
    if (files.length > most) break;
  }
  return files;
}

/** Call `take` with each lot of [path, File], or with a promise of one. `form` shows the drag. */
export function takeFiles(form, most, take) {
  for (const button of $$("[data-choose]")) {
    const chooser = document.getElementById(button.dataset.choose);
    button.addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      take([...chooser.files].map((file) => [file.webkitRelativePath || file.name, file]));
      chooser.value = "";
    });
  }
  // The whole page takes a drop, or a near miss would open the file in the browser.
  const isForField = ({ target, dataTransfer }) => target.matches?.("textarea") && !dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (isForField(event)) return;
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (isForField(event)) return;
    event.preventDefault();
    form.classList.remove("dragging");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? walk(entry, most) : [[file.name, file]];
    });
    take(Promise.all(found).then((lists) => lists.flat()));
  });
}
