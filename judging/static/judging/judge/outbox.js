// Changes that the server has not yet acknowledged. They outlive the page, and are sent in order until it does.
//
// A change is a grade, `{assignment, stamp, tag, grade, replaces}`, or a release, `{assignment, stamp, state}`. Each has
// a localStorage key of its own, so that tabs never overwrite each other. Any tab may send any change: the server takes
// a repeat for what it is.

import { Failure } from "./api.js";

// Browsers let a closing page send 64 kB at most.
const BATCH = 50;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;
const SLOW_MS = 3000;
const OTHER_TABS_TURN_MS = 2000;
/** More than can be acknowledged while one other request is under way. */
const REMEMBERED = 500;

const changeOf = (entry) => entry.grade ?? entry.release;

export class Outbox {
  /** Null, or the kind of the last Failure. */
  trouble = null;
  /** A request has been waiting for its answer for some time. */
  slow = false;
  /** False once the browser has refused to store a change, which then lasts only as long as the page. */
  durable = true;
  onChange = () => {};
  /** Called with a change that another tab has queued. */
  onForeign = () => {};
  /** Called with a change whose outcome the page should look up: one that was refused, a release, or one held up. */
  onDoubt = () => {};

  #api;
  #prefix;
  /** Storage key -> {grade or release, undoing, refusal}. */
  #entries = new Map();
  /** The latest changes that have left, each with the time. */
  #acknowledged = [];
  #lastStamp = 0;
  #sending = null;
  #timer;
  #retryMs = FIRST_RETRY_MS;

  /** Without an `api`, it only tells what is stored. */
  constructor(api, assessor) {
    this.#api = api;
    this.#prefix = `tagpool:grade:${assessor}:`;
    this.#store((storage) => Object.keys(storage).forEach((key) => this.#read(key, storage.getItem(key))));
    if (!api) return;
    addEventListener("storage", (event) => this.#follow(event));
    addEventListener("online", () => this.send());
    addEventListener("pagehide", () => this.#sendOnLeaving());
  }

  get waiting() {
    return this.#unsent().map(([, entry]) => changeOf(entry));
  }

  get refused() {
    return [...this.#entries.values()].filter((entry) => entry.refusal);
  }

  /** The changes, in order, that an answer asked for at `time` may lack. */
  unknownAt(time) {
    return [...this.#acknowledged.filter(({ at }) => at >= time).map(({ change }) => change), ...this.waiting];
  }

  /** Stamp a change and queue it. Returns it with its stamp. */
  add(change, { undoing = false } = {}) {
    this.#lastStamp = Math.max(this.#api.now(), this.#lastStamp + 1, (this.waiting.at(-1)?.stamp ?? 0) + 1);
    const stamped = { ...change, stamp: this.#lastStamp };
    const entry = change.state ? { release: stamped } : { grade: stamped, undoing };
    this.#put(`${this.#prefix}${stamped.stamp}:${Math.random().toString(36).slice(2)}`, entry);
    if (!undoing) this.supersede(stamped);
    this.send();
    return stamped;
  }

  /** Queue the refused grades again, now to replace whatever is older. Returns them. */
  resendRefused() {
    const refused = [...this.#entries].filter(([, entry]) => entry.refusal);
    for (const [key, { grade }] of refused) this.#put(key, { grade: { ...grade, replaces: undefined } });
    this.send();
    return refused.map(([, entry]) => entry.grade);
  }

  /** Drop the refused grades that this later change of their tag makes pointless. Returns whether there were any. */
  supersede({ assignment, tag, stamp }) {
    const older = [...this.#entries].filter(
      ([, { grade, refusal }]) => refusal && grade.assignment === assignment && grade.tag === tag && grade.stamp < stamp,
    );
    for (const [key] of older) this.#remove(key);
    return older.length > 0;
  }

  discardRefused() {
    for (const [key, entry] of [...this.#entries]) if (entry.refusal) this.#remove(key);
  }

  /** Resolves when nothing is waiting, or this attempt has failed. */
  send() {
    clearTimeout(this.#timer);
    this.#sending ??= this.#drain().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #drain() {
    // Lets `send` note this promise before it can end, and so before a further grade can arrive.
    await null;
    try {
      for (let batch = this.#nextBatch(); batch.length; batch = this.#nextBatch()) {
        await this.#noticingDelay(this.#deliver(batch));
        this.trouble = null;
        this.#retryMs = FIRST_RETRY_MS;
        this.onChange();
      }
    } catch (failure) {
      this.trouble = failure.kind ?? "offline";
      // The random part keeps a roomful of assessors from all coming back at the same instant.
      this.#timer = setTimeout(() => this.send(), this.#retryMs * (0.75 + Math.random() / 2));
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
      this.onChange();
    }
  }

  /** The grades that come before the first release, or else that release. */
  #nextBatch() {
    const unsent = this.#unsent().slice(0, BATCH);
    const release = unsent.findIndex(([, entry]) => entry.release);
    return release < 0 ? unsent : unsent.slice(0, Math.max(1, release));
  }

  async #noticingDelay(request) {
    const timer = setTimeout(() => {
      this.slow = true;
      this.onChange();
    }, SLOW_MS);
    try {
      await request;
    } finally {
      clearTimeout(timer);
      this.slow = false;
    }
  }

  #request(batch, options) {
    const [[, { release }]] = batch;
    if (release) return this.#api.release(release, options);
    return this.#api.save(batch.map(([, entry]) => entry.grade), options);
  }

  async #deliver(batch) {
    const [[firstKey, { release }]] = batch;
    let refusals;
    try {
      ({ refusals } = await this.#request(batch));
    } catch (failure) {
      // The photo has left the study, so there is nothing to pass on.
      if (release && failure.status === 404) return this.#remove(firstKey);
      if (failure.kind !== "rejected") throw failure;
      if (batch.length > 1) {
        for (const one of batch) await this.#deliver([one]);
        return;
      }
      refusals = [failure.message || "The server could not read it."];
    }
    if (!release && refusals?.length !== batch.length) throw new Failure("offline");
    batch.forEach(([key, entry], index) => this.#settle(key, entry, release ? null : refusals[index]));
  }

  /** A refused grade is kept until the assessor has decided about it. A refused undo only corrects such a grade. */
  #settle(key, entry, refusal) {
    const corrects = this.supersede(changeOf(entry)) && entry.grade.grade;
    if (refusal && (!entry.undoing || corrects)) this.#put(key, { ...entry, refusal });
    else this.#remove(key);
    if (!refusal) this.#acknowledge(entry);
    // What was held up, or sent again, may have been overtaken.
    const late = this.trouble || changeOf(entry).replaces === undefined;
    if (refusal || entry.release || late) this.onDoubt({ ...changeOf(entry), undoing: entry.undoing, refusal });
  }

  #acknowledge(entry) {
    this.#acknowledged = [...this.#acknowledged, { change: changeOf(entry), at: performance.now() }].slice(-REMEMBERED);
  }

  /** A last try, which goes on after the tab has closed. The changes stay queued, since nobody hears the answer. */
  #sendOnLeaving() {
    const batch = this.#nextBatch();
    if (batch.length) this.#request(batch, { keepalive: true }).catch(() => {});
  }

  #follow({ key, newValue }) {
    if (!key?.startsWith(this.#prefix)) return;
    const before = this.#entries.get(key);
    this.#entries.delete(key);
    const entry = this.#read(key, newValue);
    if (entry?.refusal) {
      this.onDoubt(entry.grade);
    } else if (entry) {
      this.onForeign(changeOf(entry));
      setTimeout(() => this.send(), OTHER_TABS_TURN_MS);
    } else {
      if (before && !before.refusal) this.#acknowledge(before);
      this.trouble = null;
    }
    this.onChange();
  }

  #unsent() {
    const unsent = [...this.#entries].filter(([, entry]) => !entry.refusal);
    return unsent.sort(([, a], [, b]) => changeOf(a).stamp - changeOf(b).stamp);
  }

  #read(key, text) {
    if (!key.startsWith(this.#prefix)) return null;
    try {
      const entry = JSON.parse(text);
      return changeOf(entry) ? this.#entries.set(key, entry).get(key) : null;
    } catch {
      return null;
    }
  }

  #put(key, entry) {
    this.#entries.set(key, entry);
    this.#store((storage) => storage.setItem(key, JSON.stringify(entry)));
  }

  #remove(key) {
    this.#entries.delete(key);
    this.#store((storage) => storage.removeItem(key));
  }

  #store(use) {
    try {
      use(localStorage);
    } catch {
      this.durable = false;
    }
  }
}
