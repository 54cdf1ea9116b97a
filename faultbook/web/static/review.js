"use strict";
// The review page: one field is current, its source is shown beside it, and keys press its buttons.

const fields = [...all(".field")];
const bar = document.querySelector("[data-review]");
let current;

function select(field) {
  if (!field || field === current) return;
  current?.classList.remove("current");
  (current = field).classList.add("current");
  history.replaceState(null, "", `#${field.id}`); // so that the page comes back to it after a save
  field.nextElementSibling.querySelectorAll(".sheet").forEach((sheet) => showHighlight(sheet));
  field.nextElementSibling.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

function goTo(field) {
  select(field);
  field?.focus();
}

const nextOpen = () => [...fields.slice(fields.indexOf(current) + 1), ...fields].find((field) => field !== current && "open" in field.dataset);

for (const field of fields) field.addEventListener("focusin", () => select(field));
goTo(fields.find((field) => `#${field.id}` === location.hash) ?? nextOpen() ?? fields[0]);

if (bar) {
  const [name, alert] = [bar.querySelector("input"), bar.querySelector("[role=alert]")];
  name.value = author();
  name.addEventListener("input", () => localStorage.setItem("author", name.value));
  name.addEventListener("keydown", (event) => event.key === "Enter" && current.focus());
  for (const button of all("[data-verdict]")) {
    button.addEventListener("click", () => {
      if (!name.reportValidity()) return;
      const verdict = { ...JSON.parse(bar.dataset.review), ...JSON.parse(button.dataset.verdict), author: name.value };
      change("POST", "/api/reviews", verdict, alert, () => {
        select(verdict.fields ? nextOpen() : fields[0]);
        reload();
      });
    });
  }
}

document.addEventListener("keydown", (event) => {
  if (event.target.closest("input, dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { j: 1, k: -1 }[event.key];
  const pressed = (place) => [...place.querySelectorAll("[data-key]")].find((key) => key.dataset.key === event.key);
  const button = pressed(event.target.closest("p") ?? current) ?? pressed("An".includes(event.key) ? document : current);
  if (step || button) event.preventDefault();
  if (step) goTo(fields[fields.indexOf(current) + step]);
  else button?.click();
});
