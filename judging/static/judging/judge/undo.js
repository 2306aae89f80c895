// What was done in this tab. The list survives a reload.
//
// A step is a release, `{assignment}`, or a grade with the one that it replaced: `{assignment, tag, stamp, grade,
// replaces}`, where `stamp` is the new grade's, and `grade` and `replaces` are the old one and its stamp.

const MAX_STEPS = 300;

export class UndoList {
  #key;
  #steps = [];

  constructor(assessor) {
    this.#key = `tagpool:undo:${assessor}`;
    try {
      this.#steps = JSON.parse(sessionStorage.getItem(this.#key)) ?? [];
    } catch {
      // Without storage, undo reaches back to the last reload.
    }
  }

  get last() {
    return this.#steps.at(-1);
  }

  push(step) {
    this.#keep([...this.#steps, step].slice(-MAX_STEPS));
  }

  pop() {
    this.#keep(this.#steps.slice(0, -1));
  }

  /** An undo has brought back the grade that had `stamp`, under a new one. */
  restamp(stamp, newStamp) {
    this.#keep(this.#steps.map((step) => (step.stamp === stamp ? { ...step, stamp: newStamp } : step)));
  }

  #keep(steps) {
    this.#steps = steps;
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(steps));
    } catch {
      // As above.
    }
  }
}
