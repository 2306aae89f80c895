// Starts the judging page, or says that the browser is too old. So this file is written for any browser.

(function () {
  // Safari 15.4, Chrome 108 and Firefox 101 are the first to have both, and they have all else that the page uses.
  var able = window.HTMLDialogElement && window.CSS && CSS.supports("height", "1svh");
  if (!able) {
    document.getElementById("too-old").removeAttribute("hidden");
    return;
  }
  var script = document.createElement("script");
  script.type = "module";
  script.src = document.currentScript.getAttribute("data-main");
  document.head.appendChild(script);
})();
