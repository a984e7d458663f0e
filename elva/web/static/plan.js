// Printing, playing answers, downloading an export, and fitting the class report into the page.
import { $, api, h, showError } from "./elva.js";
import "./review/player.js";

const report = $("#report");

$("[data-print]")?.addEventListener("click", () => (report?.contentWindow ?? window).print());

function fitReport() {
  const { body } = report.contentDocument;
  const fit = () => (report.style.height = `${Math.ceil(body.getBoundingClientRect().height) + 2}px`);
  new report.contentWindow.ResizeObserver(fit).observe(body);
}

if (report) {
  report.addEventListener("load", fitReport);
  if (report.contentDocument.readyState === "complete") fitReport();
}

// Fetched in place, so that a refusal is shown in the form and not as a page of its own.
$("#export")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.hasAttribute("aria-busy")) return;
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}`;
  form.setAttribute("aria-busy", "true");
  showError(form, "");
  try {
    const response = await fetch(address).catch(() => null);
    if (!response?.ok) await api(address); // it throws, with the reason
    const download = response.headers.get("Content-Disposition").split("filename=")[1];
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    showError(form, error.message);
  }
  form.removeAttribute("aria-busy");
});
