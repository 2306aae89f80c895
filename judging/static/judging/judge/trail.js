// The assessor's way through the photos: those behind, the one on screen, and those loaded ahead.

const AHEAD = 2;
const MAX_SKIPPED = 20;
const RETRY_MS = 3000;
const POLL_MS = 10_000;

export const isFinished = (assignment) => assignment.tags.every((item) => item.grade);

export class Trail {
  /** The server's latest word on judging, progress and claims. */
  standing;
  /** Why no photo is on screen: a status from the server, "loading", "ready", or the kind of a Failure. */
  status = "loading";
  ahead = [];
  onChange = () => {};
  /** Called when the photo on screen was dropped, having gone to someone else. */
  onDropped = () => {};

  #api;
  #outbox;
  #known = new Map();
  #seen = [];
  /** Into `#seen`. One past its end while no photo is on screen. */
  #index = 0;
  /** For each direction, the query for the server's next page of earlier work; null at the end. */
  #pages = { before: {}, after: null };
  /** The assessor is waiting for a photo, so the next one to arrive is shown. */
  #wanting = false;
  #asking = false;
  #askAgain = false;
  #timer;

  constructor(api, outbox, { offer, revisiting }) {
    this.#api = api;
    this.#outbox = outbox;
    this.standing = offer;
    this.status = offer.status;
    if (offer.assignment) this.#seen.push(this.#adopt(offer.assignment));
    if (revisiting) this.#pages = { before: { before: this.current.id }, after: { after: this.current.id } };
    api.onStanding = (standing, request) => this.#keepUp(standing, request);
  }

  get current() {
    return this.#seen[this.#index] ?? null;
  }

  /** The photos whose images should be at hand. */
  get nearby() {
    return [...this.#seen.slice(Math.max(0, this.#index - 1), this.#index + 2), ...this.ahead];
  }

  get hasEarlier() {
    return this.#index > 0 || Boolean(this.#pages.before && (this.standing.finished || this.#pages.before.before));
  }

  /** Take in a grade, unless a later one is known. */
  apply({ assignment, tag, grade, stamp }) {
    const target = this.#known.get(assignment);
    const item = target?.tags.find((candidate) => candidate.tag === tag);
    if (item && stamp > item.stamp) {
      Object.assign(item, { grade, stamp });
      target.changedAt = performance.now();
    }
  }

  /** Does not wait for anything if the next photo is at hand. */
  async forward() {
    while (this.#index + 1 >= this.#seen.length && this.#pages.after) await this.#turnPage("after");
    if (this.#index + 1 < this.#seen.length) {
      this.#index += 1;
    } else if (this.ahead.length) {
      this.#enter(this.ahead.shift());
    } else {
      this.#index = this.#seen.length;
      this.#wanting = true;
      this.status = "loading";
    }
    this.onChange();
    this.refill();
  }

  async back() {
    while (this.#index === 0 && this.#pages.before) await this.#turnPage("before");
    this.#index = Math.max(0, this.#index - 1);
    this.#wanting &&= !this.current;
    this.onChange();
  }

  async goTo(id) {
    if (!this.#seen.some((assignment) => assignment.id === id)) {
      const assignment = this.#adopt(await this.#api.assignment(id));
      this.ahead = this.ahead.filter((other) => other !== assignment);
      this.#seen.splice(this.#index, 0, assignment);
    }
    this.#index = this.#seen.findIndex((assignment) => assignment.id === id);
    this.#wanting = false;
    this.onChange();
  }

  /** Pass the photo on screen to someone else, and move on. */
  async release(broken) {
    const assignment = this.current;
    await this.#outbox.send();
    await this.#api.release(assignment.id, broken);
    if (!isFinished(assignment)) Object.assign(assignment, { state: broken ? "broken" : "passed", optional: true });
    if (this.current === assignment) await this.forward();
  }

  /** Forget what was assumed about an assignment, and read it again. */
  async reload(id) {
    if (!this.#known.has(id)) return;
    const fresh = await this.#api.assignment(id);
    for (const item of this.#known.get(id).tags) item.stamp = -1;
    this.#adopt(fresh);
    this.onChange();
  }

  /** Ask how things stand, claiming nothing. */
  check() {
    this.#api.save([]).catch(() => {});
  }

  /** Get the photo that is waited for, and those to come. One request at a time, or two could bring the same photo. */
  async refill() {
    this.#askAgain = true;
    if (this.#asking) return;
    this.#asking = true;
    clearTimeout(this.#timer);
    try {
      while (this.#askAgain) {
        this.#askAgain = false;
        if (this.#shouldAsk()) await this.#ask();
      }
      this.#timer = setTimeout(() => this.#poll(), POLL_MS);
    } catch (failure) {
      if (this.#wanting) this.status = failure.kind === "signed-out" ? "signed-out" : "offline";
      this.#timer = setTimeout(() => this.refill(), RETRY_MS);
    }
    this.#asking = false;
    this.onChange();
  }

  #poll() {
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
    if (document.hidden) return;
    if (!this.current) this.refill();
    else if (this.standing.judging !== "open") this.check();
  }

  /** The newest photo, if it is on screen and still to be judged. */
  get #working() {
    const current = this.current;
    const newest = current && current === this.#seen.at(-1) && !this.#pages.after;
    return newest && !current.optional && !isFinished(current) ? current : null;
  }

  #shouldAsk() {
    if (this.#pages.after) return false;
    return this.#wanting || this.ahead.length < (this.current ? AHEAD : 1) || this.#working?.inDoubt;
  }

  async #ask() {
    const unsaved = this.#outbox.waiting.map((grade) => grade.assignment);
    const have = this.current ? [this.current, this.#seen.at(-1), ...this.ahead] : this.ahead;
    const skip = [...new Set([...have.map((one) => one.id), ...unsaved])].slice(0, MAX_SKIPPED);
    const ahead = !this.#wanting;
    const answer = await this.#api.claim({ skip, ahead, showing: this.#working?.id });
    if (answer.assignment) {
      this.ahead.push(this.#adopt(answer.assignment));
      this.status = "ready";
      if (this.#wanting) this.#enter(this.ahead.shift());
      this.#askAgain = true;
    } else if (!this.#wanting || (!ahead && !unsaved.length)) {
      // Otherwise too soon to say: a grade that is on its way may call for more tags.
      this.status = answer.status;
      this.#wanting = false;
    }
    this.onChange();
  }

  #keepUp(standing, { sentAt, showing }) {
    const before = this.standing;
    // Answers can overtake each other.
    if (standing.now >= before.now || sentAt > before.sentAt) this.standing = { ...standing, sentAt };
    if (this.current?.state === "lapsed" && standing.held.includes(this.current.id)) {
      Object.assign(this.current, { state: "held", optional: false });
    }
    const isLost = (one) => one.changedAt < sentAt && !standing.held.includes(one.id);
    const lostAhead = this.ahead.some(isLost);
    this.ahead = this.ahead.filter((one) => !isLost(one) && standing.judging === "open");
    const working = this.#working;
    const unsaved = this.#outbox.waiting.length > 0;
    if (working && !unsaved && standing.judging === "open") {
      working.inDoubt = isLost(working) && showing !== working.id;
      if (isLost(working) && showing === working.id) this.#giveUp(working);
    }
    const news = lostAhead || standing.finished !== before.finished || standing.judging !== before.judging;
    if (news || working?.inDoubt || (this.#wanting && "refusals" in standing)) this.refill();
    this.onChange();
  }

  /** The server could not give this claim back. */
  #giveUp(assignment) {
    if (assignment.tags.some((item) => item.grade)) {
      Object.assign(assignment, { state: "lapsed", optional: true });
    } else {
      this.#seen.pop();
      this.onDropped();
      this.forward();
    }
  }

  #enter(assignment) {
    this.#seen = [...this.#seen.filter((other) => other !== assignment), assignment];
    this.#index = this.#seen.length - 1;
    this.#wanting = false;
  }

  async #turnPage(direction) {
    const { results, more } = await this.#api.past(this.#pages[direction]);
    this.#pages[direction] = more ? { [direction]: results.at(-1).id } : null;
    const found = results.map((data) => this.#adopt(data)).filter((one) => !this.#seen.includes(one));
    if (direction === "after") {
      this.#seen.push(...found);
    } else {
      this.#seen.unshift(...found.reverse());
      this.#index += found.length;
    }
  }

  /** The one object for an assignment, with the latest of the server's grades and those still on their way. */
  #adopt({ id, state, photo, tags }) {
    if (!this.#known.has(id)) this.#known.set(id, { id, tags });
    const assignment = this.#known.get(id);
    // `optional`: it may be left unfinished, since nobody is waiting for this assessor's grades.
    const optional = !["held", "done"].includes(state);
    Object.assign(assignment, { state, photo, optional, changedAt: performance.now() });
    for (const item of tags) this.apply({ assignment: id, ...item });
    for (const grade of this.#outbox.waiting) this.apply(grade);
    return assignment;
  }
}
