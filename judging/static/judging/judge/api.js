// Requests to the server, and the server's clock.

const TIMEOUT_MS = 20_000;

/** `kind` is "offline" (try again), "signed-out" (try again once signed in) or "rejected" (never to succeed). */
export class Failure extends Error {
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}

export class Api {
  /** Called with each answer that tells how judging stands, and with `{sentAt, showing}` of its request. */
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
    return this.#post(this.#start.urls.next, wish);
  }

  save(grades, options) {
    return this.#post(this.#start.urls.grades, { grades }, options);
  }

  release(id, broken) {
    return this.#post(`${this.#start.urls.assignments}${id}/release/`, { broken });
  }

  assignment(id) {
    return this.#request(`${this.#start.urls.assignments}${id}/`);
  }

  past(cursor) {
    return this.#request(`${this.#start.urls.assignments}?${new URLSearchParams(cursor)}`);
  }

  async #post(url, body, options = {}) {
    const sentAt = performance.now();
    const answer = await this.#request(url, { method: "POST", body: JSON.stringify(body), ...options });
    // A hotel's sign-in page answers 200 too.
    if (!Number.isInteger(answer?.now)) throw new Failure("offline");
    this.#clockOffset = answer.now - Date.now();
    // After the caller has dealt with the answer.
    setTimeout(() => this.onStanding(answer, { sentAt, showing: body.showing }));
    return answer;
  }

  async #request(url, options = {}) {
    const headers = {
      "Content-Type": "application/json",
      "X-CSRFToken": this.#csrfToken(),
      "Tagpool-Assessor": this.#start.assessor,
    };
    let response, answer;
    try {
      response = await fetch(url, { headers, cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
      answer = await response.json();
    } catch {
      throw new Failure([401, 403].includes(response?.status) ? "signed-out" : "offline");
    }
    if (response.ok) return answer;
    if ([400, 413].includes(response.status)) throw new Failure("rejected", answer?.detail);
    throw new Failure([401, 403, 404].includes(response.status) ? "signed-out" : "offline", answer?.detail);
  }

  /** Read for each request, since signing in again, in any tab, replaces it. */
  #csrfToken() {
    const prefix = `${this.#start.csrfCookie}=`;
    return document.cookie.split("; ").find((cookie) => cookie.startsWith(prefix))?.slice(prefix.length) ?? "";
  }
}
