// The grades given in this tab, each with the one that it replaced. The list survives a reload.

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

  #keep(steps) {
    this.#steps = steps;
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(steps));
    } catch {
      // As above.
    }
  }
}
