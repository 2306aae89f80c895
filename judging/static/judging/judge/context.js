// What is written about the photo. It is cut to the lines that fit, with a button for the rest.

import { byId, make, write } from "./dom.js";

/** Of the height that it shares with the photo. */
const LARGEST_SHARE = 0.4;
const MOST_LINES = 12;

export class ContextView {
  #box = byId("context");
  #more = byId("context-more");
  #parts = ["photo-heading", "photo-tags", "photo-description"].map(byId);
  #photo = null;

  constructor() {
    // In the next frame, since fitting resizes the stage again.
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(byId("stage"));
  }

  show(photo) {
    if (photo === this.#photo) return;
    this.#photo = photo;
    if (photo) describe(photo);
    this.#expand(false);
  }

  toggle() {
    this.#expand(!this.#expanded);
  }

  collapse() {
    if (this.#expanded) this.#expand(false);
  }

  get #expanded() {
    return this.#box.classList.contains("whole");
  }

  #expand(whole) {
    this.#box.classList.toggle("whole", whole);
    this.#more.setAttribute("aria-expanded", whole);
    write(this.#more, whole ? "Less" : "More");
    this.#fit();
    this.#box.scrollTop = whole ? this.#startOfReading() : 0;
  }

  /** The top, unless a long title and many tags would leave the description less than half of the box. */
  #startOfReading() {
    const { offsetTop, offsetHeight } = byId("photo-description");
    const { clientHeight } = this.#box;
    return Math.max(0, offsetTop + Math.min(offsetHeight, clientHeight / 2) - clientHeight);
  }

  /** Give the parts as many lines each as there is room for. */
  #fit() {
    if (this.#expanded) return;
    const box = this.#box;
    const limit = (lines) => {
      box.style.setProperty("--lines", lines);
      box.style.setProperty("--heading-lines", lines > 2 ? 2 : 1);
    };
    const isCut = (part) => part.scrollHeight > part.clientHeight + 2;
    const room = LARGEST_SHARE * (byId("stage").offsetHeight + box.offsetHeight);
    limit(MOST_LINES);
    this.#more.hidden = true;
    if (box.offsetHeight <= room && !this.#parts.some(isCut)) return;
    this.#more.hidden = false;
    for (let lines = MOST_LINES - 1; lines > 0 && box.offsetHeight > room; lines--) limit(lines);
  }
}

function describe(photo) {
  const part = (id, present) => {
    byId(id).hidden = !present;
    return byId(id);
  };
  for (const name of ["title", "owner", "licence"]) {
    part(`photo-${name}`, photo[name]).querySelector("bdi").textContent = photo[name] ?? "";
  }
  part("photo-page", photo.page_url).href = photo.page_url ?? "";
  const tags = (photo.tags ?? []).map((tag) => make("bdi", { className: "tag", textContent: tag }));
  part("photo-tags", tags.length).querySelector("span").replaceChildren(...tags.flatMap((tag) => [tag, " "]));
  // The server has reduced it to simple formatting and links.
  const description = part("photo-description", photo.description);
  description.innerHTML = photo.description ?? "";
  // What is left of a link around an image.
  for (const link of description.querySelectorAll("a")) if (!link.textContent.trim()) link.remove();
  const fields = ["title", "owner", "licence", "page_url", "description"];
  part("context", tags.length || fields.some((name) => photo[name]));
}
