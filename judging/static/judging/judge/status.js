// What the page says about saving and progress.

import { byId, make, showCase, write } from "./dom.js";
import { gradeName } from "./tags.js";

const HINT_MS = 5000;
const TROUBLES = { offline: "Offline", "signed-out": "Signed out" };
const WAITING = "Waiting for the server…";
let hintTimer;

export function showSaving(outbox, trailTrouble) {
  const waiting = outbox.waiting.length;
  const { refused } = outbox;
  const trouble = waiting ? outbox.trouble : navigator.onLine ? trailTrouble : "offline";
  let [state, text] = ["saved", "Saved"];
  if (trouble) [state, text] = ["trouble", `${TROUBLES[trouble]} · ${waiting} waiting`];
  else if (waiting) [state, text] = ["saving", `Saving · ${waiting} waiting`];
  else if (refused.length) [state, text] = ["trouble", `${refused.length} refused`];
  byId("saving").dataset.state = state;
  write(byId("saving"), text);

  const fragile = trouble === "offline" && !outbox.durable;
  const notice = fragile ? "fragile" : (trouble ?? (outbox.slow ? "slow" : null));
  showCase(byId("trouble"), waiting ? notice : null);

  byId("refused").hidden = !refused.length;
  const lines = refused.map(({ grade, refusal }) => `“\u2068${grade.tag}\u2069”, ${gradeName(grade.grade)}: ${refusal}`);
  if (byId("refusals").textContent !== lines.join("")) {
    byId("refusals").replaceChildren(...lines.map((textContent) => make("li", { textContent })));
  }
}

export function showProgress({ finished, study_percent: percent }) {
  write(byId("finished"), finished.toLocaleString("en"));
  write(byId("percent"), `${percent}%`);
  byId("study-progress").value = percent;
}

/** A passing remark, shown and read out. */
export function hint(text) {
  clearTimeout(hintTimer);
  write(byId("hint"), text);
  if (text) hintTimer = setTimeout(() => hint(""), HINT_MS);
}

/** A hint that stays for as long as the wait. */
export function showWaiting(waiting) {
  if (waiting) {
    hint(WAITING);
    clearTimeout(hintTimer);
  } else if (byId("hint").textContent === WAITING) {
    hint("");
  }
}

/** For screen readers alone. */
export function announce(text) {
  byId("announcer").textContent = text;
}
