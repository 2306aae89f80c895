// The judging page: what each key and button does.

import { Api, Failure } from "./api.js";
import { byId, showCase } from "./dom.js";
import { commandFor } from "./keys.js";
import { Outbox } from "./outbox.js";
import { PhotoView } from "./photo.js";
import { announce, hint, showProgress, showSaving } from "./status.js";
import { TagList, gradeName } from "./tags.js";
import { Trail, isFinished } from "./trail.js";
import { UndoList } from "./undo.js";

/** Longer than this is a break, and says nothing about how hard the tag was. */
const LONGEST_DECISION_MS = 10 * 60 * 1000;

const start = JSON.parse(byId("start").textContent);
const api = new Api(start);
const outbox = new Outbox(api, start.assessor);
const trail = new Trail(api, outbox, start);
const undoList = new UndoList(start.assessor);
const photoView = new PhotoView();
const tagList = new TagList();

let lastStamp = 0;
let decidingSince = 0;
let onScreen;
let gradable = false;
/** A move is waiting for the server, and a grade given now might land on another photo. */
let moving = false;

const isOpen = () => trail.standing.judging === "open";

function render() {
  const { current, standing } = trail;
  const changed = current !== onScreen;
  onScreen = current;
  byId("desk").hidden = !current;
  showCase(byId("rest"), current ? null : trail.status);
  photoView.show(current?.photo ?? null, trail.nearby.map((assignment) => assignment.photo));
  if (changed || !gradable) decidingSince = performance.now();
  gradable = Boolean(current) && photoView.visible && isOpen();
  tagList.show(current, { enabled: gradable });

  const unfinished = Boolean(current) && !isFinished(current);
  showCase(byId("photo-notice"), !isOpen() ? standing.judging : unfinished && current.optional ? current.state : null);
  byId("forward").classList.toggle("primary", !unfinished);
  const releasable = unfinished && isOpen();
  const usable = { back: trail.hasEarlier, undo: undoList.last && isOpen(), pass: releasable, report: releasable };
  for (const [name, able] of Object.entries(usable)) {
    for (const button of document.querySelectorAll(`[data-do=${name}]`)) button.disabled = !able;
  }
  byId("rest-back").hidden = !trail.hasEarlier;
  showProgress(standing);
  showSaving(outbox, !current && ["offline", "signed-out"].includes(trail.status) ? trail.status : null);
  if (changed) restoreFocus();
}

function restoreFocus() {
  if (trail.current) tagList.focus();
  else byId("rest").focus();
}

function queue(item, grade, milliseconds) {
  lastStamp = Math.max(api.now(), lastStamp + 1, item.stamp + 1);
  const given = { assignment: trail.current.id, tag: item.tag, grade, stamp: lastStamp, milliseconds };
  trail.apply(given);
  outbox.add(given);
  decidingSince = performance.now();
}

const commands = {
  grade({ grade }) {
    if (!gradable) return;
    const item = trail.current.tags[tagList.cursor];
    if (!item) return hint("Every tag has a grade. Enter goes to the next photo.");
    const revising = Boolean(item.grade);
    const taken = Math.round(performance.now() - decidingSince);
    hint("");
    undoList.push({ assignment: trail.current.id, tag: item.tag, grade: item.grade });
    queue(item, grade, taken < LONGEST_DECISION_MS ? taken : null);
    announce(`${item.tag}: ${gradeName(grade)}`);
    tagList.moveOn({ revising });
  },

  async undo() {
    const step = undoList.last;
    if (!step || !isOpen()) return hint("There is nothing to undo.");
    if (step.assignment !== trail.current?.id) await trail.goTo(step.assignment);
    const index = trail.current.tags.findIndex((item) => item.tag === step.tag);
    undoList.pop();
    queue(trail.current.tags[index], step.grade, null);
    announce(`Undone. ${step.tag}: ${gradeName(step.grade)}`);
    tagList.moveTo(index);
  },

  forward() {
    const { current } = trail;
    if (!current || isFinished(current) || current.optional || !isOpen()) {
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

  up: () => trail.current && tagList.step(-1),
  down: () => trail.current && tagList.step(1),
  zoom: ({ click }) => photoView.zoom(click),
  help: () => byId("help").showModal(),
  pass: () => trail.release(false).then(() => hint("That photo goes to someone else.")),
  report: () => trail.release(true).then(() => hint("Thank you. The study’s admin will see your report.")),
  resend: () => outbox.settleRefused({ again: true }).forEach((grade) => trail.apply(grade)),
  dismiss: () => outbox.settleRefused({ again: false }),
  // Its address changes if the admin has replaced the image.
  retry: () => trail.reload(trail.current.id),
};

/** Whatever is at hand happens before the next key arrives: only a wait for the server lets one in between. */
async function run(command) {
  if (moving) return;
  moving = true;
  try {
    await commands[command.name](command);
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    hint(failure.message || "That needs the server, which cannot be reached just now.");
  } finally {
    moving = false;
  }
  render();
}

addEventListener("keydown", (event) => {
  const command = commandFor(event);
  const dialog = document.querySelector("dialog[open]");
  if (event.key === "Escape" && byId("menu").open) {
    byId("menu").open = false;
    restoreFocus();
  }
  if (!command) return;
  if (dialog) {
    if (command.name === dialog.id && !event.repeat) dialog.close();
    return;
  }
  const stepping = ["up", "down"].includes(command.name);
  if (stepping && event.target.closest("#context, #refusals")) return;
  if (event.key === "Enter" && !event.repeat && event.target.closest("a, button, summary")) return;
  event.preventDefault();
  if (stepping || !event.repeat) run(command);
});

addEventListener("click", (event) => {
  const name = event.target.closest("[data-do]")?.dataset.do;
  if (name || !event.target.closest("#menu")) byId("menu").open = false;
  if (!name) return;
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
  photoView.forgetFailure();
  trail.refill();
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  decidingSince = performance.now();
  outbox.send();
  trail.check();
});

trail.onChange = outbox.onChange = photoView.onChange = render;
trail.onDropped = () => setTimeout(() => hint("That photo no longer needs your grades."));
tagList.onGrade = (grade) => run({ name: "grade", grade });
outbox.onForeign = (grade) => trail.apply(grade);
outbox.onRefused = (grade) => trail.reload(grade.assignment).catch(() => {});

// A reload carries on with the work, rather than going back to the photo that was looked up.
if (start.revisiting) history.replaceState(null, "", location.pathname);
render();
outbox.send();
trail.refill();
