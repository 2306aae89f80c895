// A double tap or double click is one action, whatever has come to lie under the finger.

/** Nobody reads a tag and decides in less. Keys are not held back. */
export const DOUBLE_TAP_MS = 350;
const FINGER_PX = 32;

/** `list` stands still for `DOUBLE_TAP_MS` after a tap in it. So if it has moved, the assessor has aimed anew. */
export function ignoreSecondTaps(list) {
  let first = null;
  let ignoring = false;

  const repeats = (event) => {
    if (!first || event.timeStamp - first.time >= DOUBLE_TAP_MS) return false;
    if (first.inList && list.scrollTop !== first.scrollTop) return false;
    return Math.hypot(event.clientX - first.x, event.clientY - first.y) < FINGER_PX;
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

  addEventListener("mousedown", pressed, { capture: true });
  addEventListener("click", clicked, { capture: true });
  addEventListener("keydown", () => (first = null), { capture: true });
}
