// Requests to the server, and the server's clock.

const TIMEOUT_MS = 20_000;
/** The assessor is waiting for what is read, and can simply ask again. */
const READ_TIMEOUT_MS = 6000;

/**
 * `kind` is "offline" (try again), "signed-out" (try again once signed in), "shut-out" (the same, but that takes a new
 * link) or "rejected" (never to succeed).
 */
export class Failure extends Error {
  constructor(kind, message = "", status = 0) {
    super(message);
    this.kind = kind;
    this.status = status;
  }
}

export class Api {
  /** Called with each answer that tells how judging stands, and with `{sentAt, claim}` of its request. */
  onStanding = () => {};
  #start;
  #clockOffset;

  constructor(start) {
    this.#start = start;
    this.#clockOffset = start.offer.now - Date.now();
  }

  /** Grades from several devices are ordered by time, and a device's own clock may be hours out. */
  now() {
    return Date.now() + this.#clockOffset;
  }

  claim(wish) {
    return this.#write(this.#start.urls.next, wish);
  }

  save(grades, options) {
    return this.#write(this.#start.urls.grades, { grades }, options);
  }

  /** Pass a photo on, report it, or take it back: `state` is "passed", "broken" or "held". */
  release({ assignment, state }, options) {
    const url = `${this.#start.urls.assignments}${assignment}/release/`;
    if (state === "held") return this.#write(url, undefined, { method: "DELETE", ...options });
    return this.#write(url, { broken: state === "broken" }, options);
  }

  async assignment(id) {
    const answer = await this.#request(`${this.#start.urls.assignments}${id}/`);
    if (answer?.id !== id) throw new Failure("offline");
    return answer;
  }

  past(cursor) {
    return this.#request(`${this.#start.urls.assignments}?${new URLSearchParams(cursor)}`);
  }

  async #write(url, body, options = {}) {
    const sentAt = performance.now();
    const answer = await this.#request(url, { method: "POST", body: JSON.stringify(body), ...options });
    // A hotel's sign-in page answers 200 too.
    if (!Number.isInteger(answer?.now)) throw new Failure("offline");
    this.#clockOffset = answer.now - Date.now();
    const claim = url === this.#start.urls.next ? body : null;
    // After the caller has dealt with the answer.
    setTimeout(() => this.onStanding(answer, { sentAt, claim }));
    return answer;
  }

  async #request(url, options = {}) {
    const headers = {
      "Content-Type": "application/json",
      "X-CSRFToken": this.#csrfToken(),
      "Tagpool-Assessor": this.#start.assessor,
    };
    // Safari 15 has no `AbortSignal.timeout`.
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), options.method ? TIMEOUT_MS : READ_TIMEOUT_MS);
    let response, answer;
    try {
      response = await fetch(url, { headers, cache: "no-store", signal: controller.signal, ...options });
      answer = await response.json();
    } catch {
      throw new Failure([401, 403].includes(response?.status) ? "signed-out" : "offline");
    } finally {
      clearTimeout(timer);
    }
    if (response.ok) return answer;
    const { status } = response;
    if ([400, 413].includes(status)) throw new Failure("rejected", answer?.detail, status);
    if (status === 410) throw new Failure("shut-out", answer?.detail, status);
    throw new Failure([401, 403, 404].includes(status) ? "signed-out" : "offline", answer?.detail, status);
  }

  /** Read for each request, since signing in again, in any tab, replaces it. */
  #csrfToken() {
    const prefix = `${this.#start.csrfCookie}=`;
    return document.cookie.split("; ").find((cookie) => cookie.startsWith(prefix))?.slice(prefix.length) ?? "";
  }
}
