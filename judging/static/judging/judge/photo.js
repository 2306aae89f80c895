// The photo and the enlarged view.

import { byId, make, showCase } from "./dom.js";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;
/** An image that takes longer goes on loading, but the assessor is offered a way out. */
const PATIENCE_MS = 10_000;

export class PhotoView {
  /** Called when an image has arrived, or failed to. */
  onChange = () => {};
  /** Address -> {image, state, failures}. The elements are kept, so that showing one needs neither network nor decoding. */
  #images = new Map();
  #address;

  /** Whether the photo can be seen. */
  get visible() {
    return this.#images.get(this.#address)?.state === "ready";
  }

  /** Show `photo`, and load the images of `nearby`. */
  show(photo, nearby) {
    const wanted = new Set([photo, ...nearby].filter(Boolean).map((one) => one.image));
    for (const address of this.#images.keys()) if (!wanted.has(address)) this.#images.delete(address);
    if (photo?.image !== this.#address) {
      this.#address = photo?.image;
      if (this.#images.get(this.#address)?.failures) this.startOver();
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

  /** Have the next `show` load the photo afresh, if it cannot be seen. */
  startOver() {
    if (!this.visible) this.#images.delete(this.#address);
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

  /** The photo on screen is tried again until it loads. One failure is not worth a word. */
  #load(address, failures = 0) {
    const image = make("img", { alt: "The photo to judge", referrerPolicy: "no-referrer", draggable: false });
    const entry = { image, state: failures > 1 ? "failed" : "loading", failures };
    const settle = (state) => {
      entry.state = state;
      this.onChange();
    };
    const retry = () => {
      if (address !== this.#address || this.#images.get(address) !== entry) return;
      this.#load(address, entry.failures);
    };
    image.onload = () => {
      image.decode().catch(() => {});
      settle("ready");
    };
    image.onerror = () => {
      setTimeout(retry, Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS));
      entry.failures += 1;
      if (entry.failures > 1) settle("failed");
    };
    setTimeout(() => entry.state === "loading" && settle("slow"), PATIENCE_MS);
    image.src = address;
    this.#images.set(address, entry);
  }
}
