// The admin's pages work without this file. It adds live progress, copying and confirmations.

const POLL_MS = 400;
const STALLED_MS = 15_000;

async function follow(card) {
  const [status, bar] = [card.querySelector("[role=status]"), card.querySelector("progress")];
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    try {
      const response = await fetch(card.dataset.job);
      if (response.redirected || (response.status >= 400 && response.status < 500)) return location.reload();
      const job = await response.json();
      if (!job.active) return location.reload();
      const stage = job.stage || "Waiting to start";
      const hint = card.querySelector("[data-stalled]");
      if (hint) hint.hidden = !job.queued || performance.now() < STALLED_MS;
      // Only a new stage is announced; the bar carries the count.
      if (status.textContent !== stage) status.textContent = stage;
      if (job.total) Object.assign(bar, { max: job.total, value: job.done });
      else bar.removeAttribute("value");
    } catch {
      status.textContent = "The server is not answering. Still trying.";
    }
  }
}

async function copy(button) {
  const field = document.getElementById(button.dataset.copy);
  field.select();
  // The clipboard API exists only on HTTPS and localhost.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  button.textContent = "Copied";
}

function showUploading(form) {
  const bar = document.createElement("progress");
  bar.ariaLabel = "Uploading";
  form.querySelector("[role=status]").textContent = "Uploading. Keep this page open until the files have arrived.";
  form.querySelector("button").disabled = true;
  form.append(bar);
}

for (const card of document.querySelectorAll("[data-job]")) follow(card);
for (const button of document.querySelectorAll("[data-copy]")) button.addEventListener("click", () => copy(button));
for (const form of document.querySelectorAll("[data-upload]")) {
  form.addEventListener("submit", () => showUploading(form));
  // The back button would otherwise bring the page back in its uploading state.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
for (const form of document.querySelectorAll("[data-confirm]")) {
  form.addEventListener("submit", (event) => confirm(form.dataset.confirm) || event.preventDefault());
}
