// A worker's own pages do not know of grades that are still in the browser. The judging page sends those, and comes back.

import { Outbox } from "./judge/outbox.js";

const { assessor, judge } = document.getElementById("unsent").dataset;
if (new Outbox(null, assessor).waiting.length) location.replace(judge);
