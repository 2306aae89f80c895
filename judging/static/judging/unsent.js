// A worker's own pages do not know of grades that are still in the browser. The judging page sends those, and comes back.

import { Outbox } from "./judge/outbox.js";

const { assessor, judge } = document.getElementById("unsent").dataset;
const { waiting, refused } = new Outbox(null, assessor);
if (waiting.length) location.replace(judge);
document.getElementById("refused").hidden = !refused.length;
for (const words of document.querySelectorAll("[data-all-saved]")) words.hidden = refused.length > 0;
