// Grades that the server has not yet acknowledged. They outlive the page, and are sent until it does.
//
// Each grade has a localStorage key of its own, so that tabs never overwrite each other. Any tab may send any
// grade: the server takes a repeat for what it is.

import { Failure } from "./api.js";

// Browsers let a closing page send 64 kB at most.
const BATCH = 50;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;
const OTHER_TABS_TURN_MS = 2000;

export class Outbox {
  /** Null, or the kind of the last Failure. */
  trouble = null;
  /** False once the browser has refused to store a grade, which then lasts only as long as the page. */
  durable = true;
  onChange = () => {};
  /** Called with a grade that another tab has queued, and with one that the server has refused. */
  onForeign = () => {};
  onRefused = () => {};

  #api;
  #prefix;
  /** Storage key -> {grade, refusal}. */
  #entries = new Map();
  #sending = null;
  #timer;
  #retryMs = FIRST_RETRY_MS;

  constructor(api, assessor) {
    this.#api = api;
    this.#prefix = `tagpool:grade:${assessor}:`;
    this.#store((storage) => Object.keys(storage).forEach((key) => this.#read(key, storage.getItem(key))));
    addEventListener("storage", (event) => this.#follow(event));
    addEventListener("online", () => this.send());
    addEventListener("pagehide", () => this.#sendOnLeaving());
  }

  get waiting() {
    return this.#unsent().map(([, entry]) => entry.grade);
  }

  get refused() {
    return [...this.#entries.values()].filter((entry) => entry.refusal);
  }

  add(grade) {
    this.#put(`${this.#prefix}${grade.stamp}:${Math.random().toString(36).slice(2)}`, { grade });
    this.send();
    this.onChange();
  }

  /** Queue the refused grades again, or else forget them. Returns those that are queued. */
  settleRefused({ again }) {
    const refused = [...this.#entries].filter(([, entry]) => entry.refusal);
    for (const [key, { grade }] of refused) again ? this.#put(key, { grade }) : this.#remove(key);
    this.send();
    this.onChange();
    return again ? refused.map(([, entry]) => entry.grade) : [];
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
      for (let batch; (batch = this.#unsent().slice(0, BATCH)).length; this.onChange()) {
        await this.#deliver(batch);
        this.trouble = null;
        this.#retryMs = FIRST_RETRY_MS;
      }
    } catch (failure) {
      this.trouble = failure.kind ?? "offline";
      // The random part keeps a roomful of assessors from all coming back at the same instant.
      this.#timer = setTimeout(() => this.send(), this.#retryMs * (0.75 + Math.random() / 2));
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
      this.onChange();
    }
  }

  async #deliver(batch) {
    let refusals;
    try {
      ({ refusals } = await this.#api.save(batch.map(([, entry]) => entry.grade)));
    } catch (failure) {
      if (failure.kind !== "rejected") throw failure;
      if (batch.length > 1) {
        for (const one of batch) await this.#deliver([one]);
        return;
      }
      refusals = [failure.message || "The server could not read it."];
    }
    if (refusals?.length !== batch.length) throw new Failure("offline");
    batch.forEach(([key, { grade }], index) => {
      const refusal = refusals[index];
      if (!refusal) return this.#remove(key);
      this.#put(key, { grade, refusal });
      this.onRefused(grade);
    });
  }

  /** A last try, which goes on after the tab has closed. The grades stay queued, since nobody hears the answer. */
  #sendOnLeaving() {
    const grades = this.waiting.slice(0, BATCH);
    if (grades.length) this.#api.save(grades, { keepalive: true }).catch(() => {});
  }

  #follow({ key, newValue }) {
    if (!key?.startsWith(this.#prefix)) return;
    this.#entries.delete(key);
    const entry = this.#read(key, newValue);
    if (entry?.refusal) {
      this.onRefused(entry.grade);
    } else if (entry) {
      this.onForeign(entry.grade);
      setTimeout(() => this.send(), OTHER_TABS_TURN_MS);
    } else {
      this.trouble = null;
    }
    this.onChange();
  }

  #unsent() {
    return [...this.#entries].filter(([, entry]) => !entry.refusal).sort(([, a], [, b]) => a.grade.stamp - b.grade.stamp);
  }

  #read(key, text) {
    if (!key.startsWith(this.#prefix)) return null;
    try {
      const entry = JSON.parse(text);
      return entry?.grade ? this.#entries.set(key, entry).get(key) : null;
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
