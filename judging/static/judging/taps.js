// Taps do nothing for half a second after a form is sent, and for a moment on the page that a form or a link leads
// to. The second of a double tap would otherwise press whatever has come to lie under the finger.
// This is no module, since it must run before the page is drawn.
(function () {
  const DOUBLE_TAP_MS = 500;
  /** Nobody aims at something new in less. */
  const FIRST_LOOK_MS = 350;
  const SLOWEST_PAGE_MS = 30000;
  const KEY = "tagpool-form-sent";
  let pauses = 0;

  function pause(milliseconds) {
    const count = (by) => document.documentElement.classList.toggle("between-taps", (pauses += by) > 0);
    count(1);
    setTimeout(() => count(-1), milliseconds);
  }

  function tellNextPage() {
    try {
      sessionStorage.setItem(KEY, Date.now());
    } catch (error) {
      // Where storage is barred, only this page pauses.
    }
  }

  addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    if (event.target.method === "post") pause(DOUBLE_TAP_MS);
    tellNextPage();
  });
  addEventListener("click", (event) => event.target.closest("a[href]") && tellNextPage());
  // From a page that has put something new under the finger.
  addEventListener("pause-taps", () => pause(FIRST_LOOK_MS));

  try {
    const since = Date.now() - Number(sessionStorage.getItem(KEY));
    sessionStorage.removeItem(KEY);
    if (since >= 0 && since < SLOWEST_PAGE_MS) pause(Math.max(DOUBLE_TAP_MS - since, FIRST_LOOK_MS));
  } catch (error) {
    // As above.
  }
})();
