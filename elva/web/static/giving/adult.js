// The step that an adult takes to leave a child's screen.
import { $, api, showError } from "../elva.js";

const form = $("#adult form");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const age = new Date().getFullYear() - Number(form.year.value);
  form.reset();
  if (!(age >= 16 && age <= 100)) return showError(form, "That is not an adult's year of birth.");
  try {
    await api("/give/leave", {});
    location.replace(form.dataset.list);
  } catch (error) {
    showError(form, error.message);
  }
});

$("#adult")?.addEventListener("close", () => {
  form.reset();
  showError(form, "");
});
