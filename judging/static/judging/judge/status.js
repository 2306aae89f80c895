// What the page says about saving and progress.

import { byId, make, showCase, write } from "./dom.js";
import { gradeName } from "./tags.js";

const HINT_MS = 5000;
const TROUBLES = { offline: "Offline", "signed-out": "Signed out", "shut-out": "No access" };
const WAITING = "Waiting for the server…";
let hintTimer;

export function showSaving(outbox, { restStatus, gradable }) {
  const waiting = outbox.waiting.length;
  const { refused } = outbox;
  const trailTrouble = restStatus in TROUBLES ? restStatus : null;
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
  for (const words of document.querySelectorAll("#trouble .go-on")) words.hidden = !gradable;
  const shutOut = [trouble, trailTrouble].includes("shut-out");
  for (const words of document.querySelectorAll("[data-shut-out]")) words.hidden = words.dataset.shutOut !== `${shutOut}`;
}

export const quoted = (tag) => `“\u2068${tag}\u2069”`;
export const countedGrades = (count) => (count === 1 ? "1 grade" : `${count} grades`);

/** One item for each reason. `insteadOf` gives the grade that stands in place of a refused one. */
export function showRefused(refused, insteadOf) {
  byId("refused").hidden = !refused.length;
  write(byId("refused-count"), `${countedGrades(refused.length)} could not be saved.`);
  const describe = ({ grade }) => {
    const other = insteadOf(grade);
    return `${quoted(grade.tag)}: ${gradeName(grade.grade)}${other ? ` (${gradeName(other)} stands)` : ""}`;
  };
  const lines = [...new Set(refused.map(({ refusal }) => refusal))].map(
    (reason) => `${reason} ${refused.filter(({ refusal }) => refusal === reason).map(describe).join(", ")}`,
  );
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
