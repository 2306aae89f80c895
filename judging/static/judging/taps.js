// For half a second after a form is sent, taps do nothing, on this page or on the next. The second
// of a double tap would otherwise press whatever has come to lie under the finger.
// This is no module, since it must run before the page is drawn.
(function () {
  const PAUSE_MS = 500;
  const KEY = "tagpool-form-sent";

  function pause(milliseconds) {
    document.documentElement.classList.add("between-taps");
    setTimeout(() => document.documentElement.classList.remove("between-taps"), milliseconds);
  }

  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method !== "post") return;
    pause(PAUSE_MS);
    try {
      sessionStorage.setItem(KEY, Date.now());
    } catch (error) {
      // Where storage is barred, only this page pauses.
    }
  });

  try {
    const since = Date.now() - Number(sessionStorage.getItem(KEY));
    if (since >= 0 && since < PAUSE_MS) pause(PAUSE_MS - since);
  } catch (error) {
    // As above.
  }
})();
