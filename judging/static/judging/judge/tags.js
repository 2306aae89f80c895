// The list of tags with their grades, and the cursor in it.

import { byId, write } from "./dom.js";
import { STILL_MS } from "./double-tap.js";

/** A longer tag would be a column of fragments beside its buttons. */
const LONG_TAG = 60;

export class TagList {
  /** The index of the tag that the next key grades. Null once the photo is finished, so that a key too many is harmless. */
  cursor = null;
  onGrade = () => {};
  #list = byId("tags");
  #assignment = null;
  #scrollTimer;

  constructor() {
    const indexOf = (event) => [...this.#list.children].indexOf(event.target.closest(".row"));
    this.#list.addEventListener("focusin", (event) => indexOf(event) >= 0 && this.#mark(indexOf(event)));
    // The phone has been turned, or a notice has taken some of the room.
    new ResizeObserver(() => this.#reveal()).observe(this.#list);
    this.#list.addEventListener("click", (event) => {
      if (indexOf(event) < 0) return;
      this.#mark(indexOf(event));
      const grade = event.target.closest("button")?.value;
      if (grade) this.onGrade(grade, { tapped: event.detail > 0 });
    });
  }

  show(assignment, { enabled }) {
    const isNew = assignment !== this.#assignment;
    this.#assignment = assignment;
    if (isNew) this.#list.replaceChildren(...(assignment?.tags ?? []).map(newRow));
    if (!assignment) return;
    const { tags } = assignment;
    tags.forEach((item, index) => {
      const row = this.#list.children[index];
      const look = `${item.grade} ${enabled}`;
      if (row.look === look) return;
      row.look = look;
      for (const button of row.querySelectorAll("button")) {
        button.setAttribute("aria-pressed", button.value === item.grade);
        button.disabled = !enabled;
      }
      row.setAttribute("aria-label", `${item.tag}, ${index + 1} of ${tags.length}, ${gradeName(item.grade)}`);
    });
    write(byId("tag-count"), `${tags.filter((item) => item.grade).length} of ${tags.length}`);
    if (isNew) {
      this.#list.scrollTop = 0;
      this.moveTo(Math.max(0, this.firstUngraded));
    }
  }

  get firstUngraded() {
    return this.#assignment.tags.findIndex((item) => !item.grade);
  }

  /** After a grade: on to the next tag without one, or when revising to the next tag, and in the end to the button. */
  moveOn({ revising, tapped }) {
    const { tags } = this.#assignment;
    const next = tags.findIndex((item, index) => index > this.cursor && (revising || !item.grade));
    const index = next >= 0 ? next : this.firstUngraded;
    this.moveTo(index >= 0 ? index : null, { tapped });
  }

  /** If the cursor's tag is among `tags`, which have been graded elsewhere, leave it for one without a grade. */
  skip(tags) {
    if (!tags.includes(this.#assignment.tags[this.cursor]?.tag)) return;
    this.moveTo(this.firstUngraded >= 0 ? this.firstUngraded : null);
  }

  step(by) {
    const count = this.#assignment.tags.length;
    this.moveTo(Math.min(Math.max((this.cursor ?? count) + by, 0), count - 1));
  }

  /** After a tap the list stands still for a moment: the grade is seen, and a second tap meets no other tag. */
  moveTo(index, { tapped = false } = {}) {
    this.#mark(index);
    this.focus();
    clearTimeout(this.#scrollTimer);
    if (tapped) this.#scrollTimer = setTimeout(() => this.#reveal(), STILL_MS);
    else this.#reveal();
  }

  focus() {
    (this.#list.children[this.cursor] ?? byId("forward")).focus({ preventScroll: true });
  }

  #reveal() {
    this.#list.children[this.cursor]?.scrollIntoView({ block: "nearest" });
  }

  #mark(index) {
    this.cursor = index;
    for (const row of [this.#list.querySelector("[aria-current]"), this.#list.children[index]].filter(Boolean)) {
      const current = row === this.#list.children[index];
      current ? row.setAttribute("aria-current", "true") : row.removeAttribute("aria-current");
      // One tag's buttons at a time, so that Tab gets past a hundred tags.
      for (const button of row.querySelectorAll("button")) button.tabIndex = current ? 0 : -1;
    }
  }
}

export function gradeName(grade) {
  return byId("row").content.querySelector(`[value="${CSS.escape(grade)}"] span`)?.textContent ?? "no grade";
}

function newRow({ tag }) {
  const row = byId("row").content.firstElementChild.cloneNode(true);
  row.querySelector("bdi").textContent = tag;
  row.classList.toggle("long", tag.length > LONG_TAG);
  return row;
}
