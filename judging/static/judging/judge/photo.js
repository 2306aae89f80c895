// The photo, what is written about it, and the enlarged view.

import { byId, make, showCase } from "./dom.js";

export class PhotoView {
  /** Called when an image has arrived, or failed to. */
  onChange = () => {};
  /** Address -> {image, state}. The elements are kept, so that showing one needs neither network nor decoding. */
  #images = new Map();
  #photo = null;

  /** Whether the photo can be seen. */
  get visible() {
    return this.#images.get(this.#photo?.image)?.state === "ready";
  }

  /** Show `photo`, and load the images of `nearby`. */
  show(photo, nearby) {
    const wanted = new Set([photo, ...nearby].filter(Boolean).map((one) => one.image));
    for (const address of this.#images.keys()) if (!wanted.has(address)) this.#images.delete(address);
    if (photo !== this.#photo) {
      this.#photo = photo;
      this.forgetFailure();
      if (photo) describe(photo);
    }
    for (const address of wanted) if (!this.#images.has(address)) this.#load(address);
    if (!photo) return;
    const { image, state } = this.#images.get(photo.image);
    const frame = byId("frame");
    if (state !== "ready") frame.replaceChildren();
    else if (frame.firstChild !== image) frame.replaceChildren(image);
    showCase(byId("stage-message"), state);
    byId("zoom-button").hidden = state !== "ready";
  }

  /** Have the next `show` try a failed image again. */
  forgetFailure() {
    if (this.#images.get(this.#photo?.image)?.state === "failed") this.#images.delete(this.#photo.image);
  }

  /** Open the enlarged view, around the point that was clicked if there is one. */
  zoom(click) {
    if (!this.visible) return;
    const shown = byId("frame").firstChild;
    const box = shown.getBoundingClientRect();
    const scale = Math.min(box.width / shown.naturalWidth, box.height / shown.naturalHeight);
    const width = Math.round(shown.naturalWidth * Math.max(1, 2 * scale));
    const height = Math.round((width * shown.naturalHeight) / shown.naturalWidth);
    const pane = byId("zoom-pane");
    pane.replaceChildren(Object.assign(shown.cloneNode(), { width, height, alt: "The photo, enlarged" }));
    byId("zoom").showModal();
    const factor = width / (shown.naturalWidth * scale);
    const right = click ? (click.clientX - box.left - box.width / 2) * factor : 0;
    const down = click ? (click.clientY - box.top - box.height / 2) * factor : 0;
    pane.scrollTo((width - pane.clientWidth) / 2 + right, (height - pane.clientHeight) / 2 + down);
    pane.focus();
  }

  #load(address) {
    const image = make("img", { alt: "The photo to judge", referrerPolicy: "no-referrer", draggable: false });
    const entry = { image, state: "loading" };
    const settle = (state) => {
      entry.state = state;
      this.onChange();
    };
    image.onload = () => {
      image.decode().catch(() => {});
      settle("ready");
    };
    image.onerror = () => settle("failed");
    image.src = address;
    this.#images.set(address, entry);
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
  part("context", tags.length || fields.some((name) => photo[name])).scrollTop = 0;
}
