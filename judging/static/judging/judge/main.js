// The judging page: what each key and button does.

import { Api, Failure } from "./api.js";
import { ContextView } from "./context.js";
import { Copies, isFinished, isOptional, needsWork } from "./copies.js";
import { byId, showCase } from "./dom.js";
import { ignoreSecondTaps, pauseTaps } from "./double-tap.js";
import { commandFor } from "./keys.js";
import { Outbox } from "./outbox.js";
import { PhotoView } from "./photo.js";
import { announce, countedGrades, hint, quoted, showProgress, showRefused, showSaving, showWaiting } from "./status.js";
import { TagList, gradeName } from "./tags.js";
import { Trail } from "./trail.js";
import { UndoList } from "./undo.js";

/** Longer than this is a break, and says nothing about how hard the tag was. */
const LONGEST_DECISION_MS = 10 * 60 * 1000;
/** A photo that is passed on sooner after the last one has not been looked at. */
const SHORTEST_LOOK_MS = 600;
const SILENT_WAIT_MS = 400;

const start = JSON.parse(byId("start").textContent);
const api = new Api(start);
const outbox = new Outbox(api, start.assessor);
const copies = new Copies(api, outbox);
const trail = new Trail(api, outbox, copies, start);
const undoList = new UndoList(start.assessor);
const photoView = new PhotoView();
const contextView = new ContextView();
const tagList = new TagList();

let decidingSince = 0;
let passedAt = -Infinity;
let onScreen;
let notice;
let gradable = false;
/** A move is waiting for the server, and a grade given now might land on another photo. */
let moving = false;
let leaving = false;

const isOpen = () => trail.standing.judging === "open";
const hasDoneQuota = () => start.quota !== null && trail.standing.finished >= start.quota;

function render() {
  const { current, standing } = trail;
  const changed = current !== onScreen;
  onScreen = current;
  byId("desk").hidden = !current;
  const restStatus = current ? null : trail.status;
  showCase(byId("rest"), restStatus === "shut-out" ? "signed-out" : restStatus);
  photoView.show(current?.photo ?? null, trail.nearby.map((assignment) => assignment.photo));
  contextView.show(current?.photo ?? null);
  if (changed || !gradable) decidingSince = performance.now();
  const before = { gradable, notice };
  notice = current && noticeFor(current);
  gradable = Boolean(current) && photoView.visible && isOpen() && notice !== "beyond-quota";
  if (changed || gradable !== before.gradable || notice !== before.notice) pauseTaps();

  const unfinished = Boolean(current) && !isFinished(current);
  showCase(byId("photo-notice"), notice);
  byId("resume").hidden = !trail.lookingBack;
  tagList.show(current, { enabled: gradable });
  byId("forward").classList.toggle("primary", !unfinished);
  const releasable = unfinished && isOpen();
  const usable = { back: trail.hasEarlier, undo: undoList.last && isOpen(), pass: releasable, report: releasable };
  for (const [name, able] of Object.entries(usable)) {
    for (const button of document.querySelectorAll(`[data-do=${name}]`)) button.disabled = !able;
  }
  byId("rest-back").hidden = !trail.hasEarlier;
  showProgress(standing);
  showSaving(outbox, { restStatus, gradable });
  showRefused(outbox.refused, (grade) => copies.insteadOf(grade));
  if (changed) restoreFocus();
  if (restStatus === "no_more") finish();
}

/** A worker from a call goes on to their code, once every grade is saved. Refused ones they must see first. */
function finish() {
  byId("finish").hidden = outbox.waiting.length > 0;
  if (leaving || outbox.waiting.length || outbox.refused.length) return;
  leaving = true;
  location.replace(byId("finish").href);
}

function noticeFor(assignment) {
  if (!isOpen()) return trail.standing.judging;
  if (isOptional(assignment) && !isFinished(assignment)) return hasDoneQuota() ? "beyond-quota" : assignment.state;
  if (assignment.gradedElsewhere) return isFinished(assignment) ? "finished-elsewhere" : "graded-elsewhere";
  return assignment.seenBefore && !trail.lookingBack ? "seen-before" : null;
}

function restoreFocus() {
  if (trail.current) tagList.focus();
  else byId("rest").focus();
}

/** Queue a change to the photo on screen, show it at once, and return its stamp. */
function queue(change, options) {
  const queued = outbox.add({ assignment: trail.current.id, ...change }, options);
  copies.apply(queued);
  decidingSince = performance.now();
  return queued.stamp;
}

async function release(state, remark) {
  undoList.push({ assignment: trail.current.id });
  queue({ state });
  await trail.forward();
  hint(remark);
}

function takeBack(assignment) {
  trail.returnTo(assignment);
  if (isOptional(assignment)) queue({ state: "held" });
  hint("Undone. You are back at the photo that you left.");
}

function sayNotUndone(change, reason) {
  const other = copies.insteadOf(change);
  hint(`Nothing was undone. ${reason}${other ? ` ${quoted(change.tag)} stays ${gradeName(other)}.` : ""}`);
}

function undoGrade(assignment, { tag, grade, stamp, replaces }) {
  trail.goTo(assignment);
  render();
  const index = assignment.tags.findIndex((item) => item.tag === tag);
  if (assignment.tags[index].stamp !== stamp) {
    return sayNotUndone({ assignment: assignment.id, tag, stamp }, "That grade has changed since.");
  }
  undoList.restamp(replaces, queue({ tag, grade, replaces: stamp }, { undoing: true }));
  hint("");
  announce(`Undone. ${tag}: ${gradeName(grade)}`);
  tagList.moveTo(index);
}

const commands = {
  grade({ grade, tapped }) {
    if (!gradable) return;
    const item = trail.current.tags[tagList.cursor];
    if (!item) return hint("Every tag has a grade. Go on to the next photo.");
    const { tag, grade: before, stamp: replaces } = item;
    const taken = Math.round(performance.now() - decidingSince);
    hint("");
    const stamp = queue({ tag, grade, replaces, milliseconds: taken < LONGEST_DECISION_MS ? taken : null });
    undoList.push({ assignment: trail.current.id, tag, stamp, grade: before, replaces });
    announce(`${tag}: ${gradeName(grade)}`);
    tagList.moveOn({ revising: Boolean(before), tapped });
  },

  async undo() {
    const step = undoList.last;
    if (!step || !isOpen()) return hint("There is nothing to undo.");
    try {
      const assignment = copies.get(step.assignment) ?? (await copies.read(step.assignment));
      undoList.pop();
      if ("tag" in step) undoGrade(assignment, step);
      else takeBack(assignment);
    } catch (failure) {
      // The photo has left the study.
      if (failure.status === 404) undoList.pop();
      throw failure;
    }
  },

  forward() {
    const { current } = trail;
    if (notice === "beyond-quota") return trail.resume();
    if (!current || !needsWork(current) || !isOpen()) {
      hint("");
      return trail.forward();
    }
    const left = current.tags.filter((item) => !item.grade).length;
    hint(left === 1 ? "One tag still needs a grade." : `${left} tags still need a grade.`);
    tagList.moveTo(tagList.firstUngraded);
  },

  async back() {
    const from = trail.current;
    await trail.back();
    hint(trail.current === from ? "There is no earlier photo." : "");
  },

  pass() {
    if (performance.now() - passedAt < SHORTEST_LOOK_MS) return;
    passedAt = performance.now();
    return release("passed", "Any tags left go to someone else. Undo brings the photo back.");
  },

  async report() {
    const { current } = trail;
    // No image loads while the server is out of reach, and that is no fault of the photo's.
    if (!photoView.visible) await copies.read(current.id);
    if (trail.current === current) await release("broken", "Thank you. The study’s admin will see your report.");
  },

  retry() {
    photoView.startOver();
    // Its address changes if the admin has replaced the image.
    copies.refresh(trail.current.id);
  },

  resume: () => trail.lookingBack && trail.resume(),
  up: () => trail.current && tagList.step(-1),
  down: () => trail.current && tagList.step(1),
  zoom: ({ click }) => photoView.zoom(click),
  help: () => byId("help").showModal(),
  more: () => contextView.toggle(),
  // The menu and the whole text close with any command.
  close: () => {},
  resend: () => outbox.resendRefused().forEach((grade) => copies.apply(grade)),
  dismiss() {
    if (confirm(`Discard ${countedGrades(outbox.refused.length)}? This cannot be undone.`)) outbox.discardRefused();
  },
  recover: () => trail.recover(),
};

/** Whatever is at hand happens before the next key arrives: only a wait for the server lets one in between. */
async function run(command) {
  if (moving) return;
  moving = true;
  if (!["more", "zoom", "help"].includes(command.name)) contextView.collapse();
  const timer = setTimeout(() => showWaiting(true), SILENT_WAIT_MS);
  try {
    await commands[command.name](command);
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    hint(failure.message || "That needs the server, which cannot be reached just now.");
  } finally {
    clearTimeout(timer);
    showWaiting(false);
    moving = false;
  }
  render();
}

addEventListener("keydown", (event) => {
  const command = commandFor(event);
  const dialog = document.querySelector("dialog[open]");
  if (event.key === "Escape" && document.querySelector("#menu[open], #context.whole")) {
    byId("menu").open = false;
    contextView.collapse();
    restoreFocus();
  }
  if (!command) return;
  if (dialog) {
    if (command.name === dialog.id && !event.repeat) dialog.close();
    return;
  }
  const stepping = ["up", "down"].includes(command.name);
  const scrolls = stepping || command.name === "resume";
  if (scrolls && event.target.closest("#context, #refusals")) return;
  if (event.key === "Enter" && !event.repeat && event.target.closest("a, button, summary")) return;
  event.preventDefault();
  if (stepping || !event.repeat) run(command);
});

addEventListener("click", (event) => {
  const name = event.target.closest("[data-do]")?.dataset.do;
  if (!name) return;
  byId("menu").open = false;
  // Enter must go on meaning the next photo, and not this button again.
  restoreFocus();
  run({ name, click: event.target.closest("#frame") && event });
});

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", (event) => (dialog.id === "zoom" || event.target === dialog) && dialog.close());
}

addEventListener("beforeunload", (event) => {
  if (outbox.waiting.length && (outbox.trouble === "offline" || !outbox.durable)) event.preventDefault();
});
addEventListener("offline", render);
addEventListener("online", () => {
  photoView.startOver();
  trail.refill();
});

/** The assessor may have been working on another device meanwhile. */
function comeBack() {
  if (document.hidden) return;
  decidingSince = performance.now();
  outbox.send();
  trail.check();
}
document.addEventListener("visibilitychange", comeBack);
addEventListener("focus", comeBack);

function showGradedElsewhere(assignment, tags) {
  assignment.gradedElsewhere = true;
  if (assignment === onScreen) tagList.skip(tags);
}

trail.onChange = outbox.onChange = copies.onChange = photoView.onChange = render;
trail.onDropped = () => hint("That photo no longer needs your grades.");
tagList.onGrade = (grade, { tapped }) => run({ name: "grade", grade, tapped });
copies.onGradedElsewhere = showGradedElsewhere;
outbox.onForeign = (change) => {
  copies.apply(change);
  if (change.grade && copies.get(change.assignment)) showGradedElsewhere(copies.get(change.assignment), [change.tag]);
};
outbox.onDoubt = async (change) => {
  await copies.refresh(change.assignment);
  const copy = copies.get(change.assignment);
  if (change.undoing && change.refusal) sayNotUndone(change, change.refusal);
  if (["passed", "broken"].includes(change.state) && copy?.state === "done" && copy.gradedElsewhere) {
    hint("You had finished that photo on another device or tab, so it stays as it is.");
  }
};
ignoreSecondTaps(byId("tags"));

// A reload carries on with the work, rather than going back to the photo that was looked up.
if (start.revisiting) {
  const address = new URL(location);
  address.searchParams.delete("photo");
  history.replaceState(null, "", address);
}
run({ name: "recover" }).then(() => trail.refill());
outbox.send();
for (const { grade } of outbox.refused) copies.refresh(grade.assignment);
