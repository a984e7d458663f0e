// The Class screen: names are checked before they are added, and one dialog edits any child.
import { $, $$, api, counted, showError } from "./elva.js";

for (const group of $$("[data-names]")) {
  const [form, box, chooser, note] = [group.closest("form"), ...["textarea", "[type=file]", ".notice"].map((s) => $(s, group))];
  const lines = () => box.value.split("\n").map((line) => line.trim()).filter(Boolean);
  let checked = null;

  function offer(names) {
    box.value = checked = names.join("\n");
    note.textContent = `elva read ${counted(names.length, "name")}. Check the list, then press the button below.`;
    note.hidden = false;
    showError(form, "");
  }

  chooser.addEventListener("change", async () => {
    const sent = new FormData();
    sent.append("file", chooser.files[0]);
    try {
      offer([...lines(), ...(await api("/class/read", sent)).names]);
    } catch (error) {
      showError(form, error.message);
    }
    chooser.value = "";
  });

  // A pasted table, or "Lopez, Ana", is shown as it was understood before anything is saved.
  form.addEventListener("submit", async (event) => {
    if (!lines().length || box.value === checked) return;
    event.preventDefault();
    event.stopPropagation();
    try {
      const { names } = await api("/class/read", { names: box.value });
      if (names.join("\n") !== lines().join("\n")) return offer(names);
      checked = box.value;
      form.requestSubmit();
    } catch (error) {
      showError(form, error.message);
    }
  });
}

for (const button of $$("[data-child]")) {
  button.addEventListener("click", () => {
    const { id, name, archived } = JSON.parse(button.dataset.child);
    const dialog = $("#child");
    for (const form of $$("form", dialog)) {
      form.reset();
      form.elements.child_id.value = id;
      showError(form, "");
    }
    $("#child-heading").textContent = name;
    $("[name=name]", dialog).value = name;
    $("[name=archived]", dialog).value = !archived;
    $("[action$=archive] button", dialog).textContent = archived ? "Bring back" : "Archive";
    $("[action$=forget]", dialog).dataset.confirm = `Forget ${name}?`;
    $("[action$=merge]", dialog)?.setAttribute("data-confirm", `Merge ${name} into the other child?`);
    for (const option of $$("[name=other_child_id] option", dialog)) option.disabled = option.value === String(id);
    dialog.showModal();
  });
}
