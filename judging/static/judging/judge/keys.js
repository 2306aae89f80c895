// What a key means, on any keyboard layout.

const GRADES = ["very_good", "good", "not_good", "dont_know"];
const NAMED = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "back", ArrowRight: "forward", Enter: "forward", End: "resume" };
const LETTERS = { u: "undo", z: "zoom" };

/** `{name, grade}`, or null for a key that is the browser's. */
export function commandFor(event) {
  const { key = "", code = "" } = event;
  // Some layouts need AltGr for a question mark, and Windows reports it as Ctrl and Alt.
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (["?", "؟"].includes(key) && (!modified || event.getModifierState("AltGraph"))) return { name: "help" };
  if (modified || event.isComposing) return null;

  // By position where the key gives no digit: a French top row, or the number pad without Num Lock.
  const digit = /^\d$/.test(key) ? key : /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
  if (GRADES[digit - 1]) return { name: "grade", grade: GRADES[digit - 1] };
  if (key in NAMED) return { name: NAMED[key] };

  // By position where the layout has no Latin letters.
  const foreign = /^(?!\p{Script=Latin})[\p{L}\p{M}]$/u.test(key);
  const letter = (foreign ? code.replace(/^Key/, "") : key).toLowerCase();
  return letter in LETTERS ? { name: LETTERS[letter] } : null;
}
