// The assessor's way through the photos: those behind, the one on screen, and those loaded ahead.

import { isFinished, needsWork } from "./copies.js";

const AHEAD = 2;
const MAX_SKIPPED = 20;
const RETRY_MS = 3000;
const POLL_MS = 10_000;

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
  #copies;
  #seen = [];
  /** Into `#seen`. One past its end while no photo is on screen. */
  #index = 0;
  /** The photo that the assessor has got to, and returns to from earlier ones. */
  #front = null;
  /** For each direction, the query for the server's next page of earlier work; null at the end. */
  #pages = { before: {}, after: null };
  /** The assessor is waiting for a photo, so the next one to arrive is shown. */
  #wanting = false;
  #asking = false;
  #askAgain = false;
  #timer;

  constructor(api, outbox, copies, { offer, revisiting }) {
    this.#api = api;
    this.#outbox = outbox;
    this.#copies = copies;
    this.standing = { ...offer, sentAt: 0 };
    this.status = offer.status;
    if (offer.assignment) this.#seen.push(copies.adopt(offer.assignment, 0));
    if (revisiting) this.#pages = { before: { before: this.current.id }, after: { after: this.current.id } };
    else this.#front = this.current;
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

  get lookingBack() {
    return Boolean(this.current) && this.current !== this.#front;
  }

  /** On opening. The server chose its photo without the changes that are waiting here, which show where work stopped. */
  async recover() {
    const last = this.#outbox.waiting.at(-1)?.assignment;
    if (!last || this.lookingBack) return;
    const stopped = this.#copies.get(last) ?? (await this.#copies.read(last).catch(() => null));
    if (stopped && !isFinished(stopped) && ["held", "lapsed"].includes(stopped.state)) this.returnTo(stopped);
    else if (this.current && !needsWork(this.current)) await this.forward();
  }

  /** Does not wait for anything if the next photo is at hand. */
  async forward() {
    while (this.#index + 1 >= this.#seen.length && this.#pages.after) await this.#turnPage("after");
    if (this.#index + 1 < this.#seen.length) {
      this.#index += 1;
    } else if (this.ahead.length) {
      this.#enter(this.ahead.shift());
      // It was loaded some time ago, and may have been worked on elsewhere.
      this.#copies.refresh(this.current.id);
    } else {
      this.#index = this.#seen.length;
      this.#front = null;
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

  /** From an earlier photo, back to the work. */
  async resume() {
    if (this.#pages.after) {
      // Photos that were never loaded lie between. Going back will list them all afresh.
      this.#seen = [];
      this.#pages = { before: {}, after: null };
    }
    if (this.#front) {
      this.goTo(this.#front);
      // Its claim may have ended meanwhile.
      this.refill();
      return;
    }
    this.#index = this.#seen.length;
    await this.forward();
  }

  goTo(assignment) {
    if (!this.#seen.includes(assignment)) {
      this.ahead = this.ahead.filter((other) => other !== assignment);
      this.#seen.splice(this.#index, 0, assignment);
    }
    this.#index = this.#seen.indexOf(assignment);
    this.#wanting = false;
  }

  /** Make an unfinished photo the one being worked on. The one that was comes next. */
  returnTo(assignment) {
    if (this.#pages.after) return this.goTo(assignment);
    const next = this.#front;
    if (next && needsWork(next)) {
      this.#seen = this.#seen.filter((other) => other !== next);
      this.ahead.unshift(next);
    }
    this.ahead = this.ahead.filter((other) => other !== assignment);
    this.#enter(assignment);
  }

  /** Ask how things stand, claiming nothing. */
  check() {
    this.#api.save([]).catch(() => {});
    if (this.current) this.#copies.refresh(this.current.id);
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
      this.#timer = setTimeout(() => this.#poll(), this.status === "preparing" ? RETRY_MS : POLL_MS);
    } catch (failure) {
      if (this.#wanting) this.status = ["signed-out", "shut-out"].includes(failure.kind) ? failure.kind : "offline";
      this.#timer = setTimeout(() => this.refill(), RETRY_MS);
    }
    this.#asking = false;
    this.onChange();
  }

  #poll() {
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
    if (document.hidden) return;
    const idle = performance.now() - this.standing.sentAt > POLL_MS;
    if (!this.current) this.refill();
    else if (this.standing.judging !== "open") this.check();
    else if (idle) this.#copies.refresh(this.current.id);
  }

  /** The photo that the assessor has got to, if it is on screen and still to be judged. */
  get #working() {
    return this.#front && this.current === this.#front && needsWork(this.#front) ? this.#front : null;
  }

  #shouldAsk() {
    if (this.#pages.after) return false;
    return this.#wanting || this.ahead.length < (this.current ? AHEAD : 1) || this.#working?.inDoubt;
  }

  async #ask() {
    const unsaved = this.#outbox.waiting.map((change) => change.assignment);
    const have = this.current ? [this.current, this.#seen.at(-1), ...this.ahead] : this.ahead;
    const skip = [...new Set([...have.map((one) => one.id), ...unsaved])].slice(0, MAX_SKIPPED);
    const ahead = !this.#wanting;
    const askedAt = performance.now();
    const answer = await this.#api.claim({ skip, ahead, showing: this.#working?.id });
    if (answer.assignment) {
      const assignment = this.#copies.adopt(answer.assignment, askedAt);
      assignment.changedAt = performance.now();
      if (assignment !== this.current) this.ahead.push(assignment);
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

  #keepUp(standing, { sentAt, claim }) {
    const before = this.standing;
    // Answers can overtake each other.
    if (standing.now >= before.now || sentAt > before.sentAt) this.standing = { ...standing, sentAt };
    if (this.current?.state === "lapsed" && standing.held.includes(this.current.id)) this.current.state = "held";
    const isLost = (one) => one.changedAt < sentAt && !standing.held.includes(one.id);
    const lostAhead = this.ahead.some(isLost);
    this.ahead = this.ahead.filter((one) => !isLost(one) && standing.judging === "open");
    const working = this.#working;
    const unsaved = this.#outbox.waiting.length > 0;
    if (working && !unsaved && standing.judging === "open") {
      const reclaimed = claim?.showing === working.id;
      working.inDoubt = isLost(working) && !reclaimed;
      if (isLost(working) && reclaimed) this.#findOut(working).catch(() => {});
    }
    const ended = !claim && before.held.some((id) => !standing.held.includes(id));
    const news = lostAhead || ended || standing.judging !== before.judging;
    if (news || working?.inDoubt || (this.#wanting && !claim)) this.refill();
    this.onChange();
  }

  /** The server could not give this claim back. It may be someone else's now, or have been ended on another device. */
  async #findOut(assignment) {
    try {
      await this.#copies.read(assignment.id, { acceptLapse: true });
    } catch (failure) {
      if (failure.status !== 404) throw failure;
      assignment.state = "lapsed";
    }
    const untouched = !assignment.tags.some((item) => item.grade);
    if (assignment.state === "lapsed" && untouched && assignment === this.current) {
      this.#seen.pop();
      await this.forward();
      this.onDropped();
    }
    this.onChange();
  }

  #enter(assignment) {
    this.#seen = [...this.#seen.filter((other) => other !== assignment), assignment];
    this.#index = this.#seen.length - 1;
    this.#front = assignment;
    this.#wanting = false;
  }

  async #turnPage(direction) {
    const askedAt = performance.now();
    const { results, more } = await this.#api.past(this.#pages[direction]);
    this.#pages[direction] = more ? { [direction]: results.at(-1).id } : null;
    const found = results.map((data) => this.#copies.adopt(data, askedAt)).filter((one) => !this.#seen.includes(one));
    if (direction === "after") {
      this.#seen.push(...found);
    } else {
      this.#seen.unshift(...found.reverse());
      this.#index += found.length;
    }
  }
}
