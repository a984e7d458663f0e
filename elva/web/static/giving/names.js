// A device's list of first names.
import { $, $$, api, toast } from "../elva.js";

for (const button of $$("[data-url]")) {
  button.addEventListener("click", async () => {
    const { url } = button.dataset;
    try {
      if ($("[name=way]:checked").value === "alone") await api(`${url}/hand-over`, {});
      location.assign(url);
    } catch (error) {
      if (error.status === 403) location.assign("/join");
      else toast(error.message, "bad");
    }
  });
}
