export const byId = (id) => document.getElementById(id);

/** Text only, and only when it changes: a screen reader repeats whatever is written to a live region. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function make(name, properties) {
  return Object.assign(document.createElement(name), properties);
}

/** Show the one child whose `data-when` is `key`, and hide the container if there is none. */
export function showCase(container, key) {
  const cases = [...container.querySelectorAll("[data-when]")];
  for (const element of cases) element.hidden = element.dataset.when !== key;
  container.hidden = cases.every((element) => element.hidden);
}
