// The page's copy of each assignment: what the server last said, with this browser's changes on top.

export const isFinished = (assignment) => assignment.tags.every((item) => item.grade);

/** Whether it may be left unfinished, since nobody is waiting for this assessor's grades. */
export const isOptional = (assignment) => !["held", "done"].includes(assignment.state);

export const needsWork = (assignment) => !isFinished(assignment) && !isOptional(assignment);

export class Copies {
  /** Called with an assignment and those of its tags that have been graded on another device or tab. */
  onGradedElsewhere = () => {};
  onChange = () => {};
  #api;
  #outbox;
  #known = new Map();
  #toRefresh = new Map();
  /** Of every grade that the page has had. Any other was given elsewhere. */
  #stamps = new Set();

  constructor(api, outbox) {
    this.#api = api;
    this.#outbox = outbox;
  }

  get(id) {
    return this.#known.get(id);
  }

  /** The grade that a tag has in place of this change, if it is known to have one. */
  insteadOf({ assignment: id, tag, stamp }) {
    const item = this.get(id)?.tags.find((candidate) => candidate.tag === tag);
    return item && item.stamp !== stamp ? item.grade : null;
  }

  /** Take in one of the outbox's changes. */
  apply({ assignment: id, tag, grade, stamp, state }) {
    const assignment = this.get(id);
    if (!assignment) return;
    assignment.changedAt = performance.now();
    if (state) assignment.state = state;
    const item = assignment.tags.find((candidate) => candidate.tag === tag);
    if (item) Object.assign(item, { grade, stamp });
    this.#stamps.add(stamp);
  }

  /** Read an assignment from the server. A lapse is left for the next claim to find, which may well undo it. */
  async read(id, { acceptLapse = false } = {}) {
    const askedAt = performance.now();
    const fresh = await this.#api.assignment(id);
    if (fresh.state === "lapsed" && !acceptLapse && this.get(id)?.state === "held") fresh.state = "held";
    return this.adopt(fresh, askedAt);
  }

  /** `read` in the background, and only once for a batch of grades that all ask for it. */
  refresh(id) {
    if (!this.#toRefresh.has(id)) this.#toRefresh.set(id, this.#readSoon(id));
    return this.#toRefresh.get(id);
  }

  async #readSoon(id) {
    await new Promise((resolve) => setTimeout(resolve));
    this.#toRefresh.delete(id);
    await this.read(id).catch(() => {});
    this.onChange();
  }

  /** The one object for an assignment, brought up to date with an answer that was asked for at `askedAt`. */
  adopt({ id, state, photo, tags, seen_before: seenBefore }, askedAt) {
    if (!this.get(id)) this.#known.set(id, { id, photo, tags, seenBefore, changedAt: performance.now() });
    const assignment = this.get(id);
    // Answers can overtake each other.
    if (askedAt < assignment.askedAt) return assignment;
    const stored = tags.map((item) => item.stamp);
    // A stamp from the future does not show which came later.
    for (const item of tags) if (item.stamp <= this.#api.now()) this.#outbox.supersede({ assignment: id, ...item });
    const wasRead = "askedAt" in assignment;
    if (photo.image !== assignment.photo.image) assignment.photo = photo;
    Object.assign(assignment, { state, tags, askedAt });
    for (const change of this.#outbox.unknownAt(askedAt)) if (change.assignment === id) this.apply(change);
    const foreign = tags.filter((item) => item.grade && !this.#stamps.has(item.stamp)).map((item) => item.tag);
    for (const stamp of stored) this.#stamps.add(stamp);
    if (wasRead && foreign.length) this.onGradedElsewhere(assignment, foreign);
    return assignment;
  }
}
