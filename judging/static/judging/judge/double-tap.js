// A double tap or double click is one action, whatever has come to lie under the finger.

/** The usual double-click time of a system. Keys are not held back. */
const DOUBLE_TAP_MS = 500;
const FINGER_PX = 32;
/** For so long after a tap in it, the list of tags does not scroll on. */
export const STILL_MS = 350;
const MOUSE_PX = 10;

/** For what has only just appeared: a tap that arrives now was aimed at something else. */
export const pauseTaps = () => dispatchEvent(new Event("pause-taps"));

/** Ignores a quick second tap on the same spot, or anywhere in `list` if the page has moved that since the first. */
export function ignoreSecondTaps(list) {
  let first = null;
  let ignoring = false;
  let reach = FINGER_PX;

  const repeats = (event) => {
    if (!first || event.timeStamp - first.time >= DOUBLE_TAP_MS) return false;
    // While the page holds the list still, only the assessor can have moved it, and has then aimed anew.
    const moved = list.contains(event.target) && list.scrollTop !== first.scrollTop;
    if (moved) return !first.inList || event.timeStamp - first.time >= STILL_MS;
    return Math.hypot(event.clientX - first.x, event.clientY - first.y) < reach;
  };

  // A tap sends `mousedown` too, and that is what moves the focus, and with it the cursor.
  const pressed = (event) => {
    ignoring = repeats(event);
    if (ignoring) event.preventDefault();
  };

  const clicked = (event) => {
    const byKey = event.detail === 0;
    if (byKey) return;
    if (ignoring) {
      event.preventDefault();
      event.stopPropagation();
      return;
    }
    const { timeStamp: time, clientX: x, clientY: y } = event;
    first = { time, x, y, inList: list.contains(event.target), scrollTop: list.scrollTop };
  };

  addEventListener("pointerdown", (event) => (reach = event.pointerType === "mouse" ? MOUSE_PX : FINGER_PX));
  addEventListener("mousedown", pressed, { capture: true });
  addEventListener("click", clicked, { capture: true });
  addEventListener("keydown", () => (first = null), { capture: true });
}
