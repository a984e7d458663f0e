// How many devices have joined, and how long the code has left.
import { $, api, counted } from "./elva.js";

function show({ devices, code, seconds }) {
  const joined = `${counted(devices, "device")} joined`;
  if ($("#devices").textContent !== joined) $("#devices").textContent = joined;
  if (!$("#code")) return;
  const holds = $("#code").dataset.code === code;
  $("#code").hidden = !holds;
  $("#expiry").textContent = holds ? `This code works for ${counted(Math.ceil(seconds / 60), "more minute")}.` : "That code has expired.";
}

async function watch() {
  await api("/give/tablets/state").then(show, () => {});
  setTimeout(watch, 2000);
}

watch();
