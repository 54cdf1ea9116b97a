"use strict";
// The dialog in which a fact or a cell is corrected.

for (const dialog of all("dialog")) {
  const [form, alert, passages] = ["form", "[role=alert]", ".passages"].map((selector) => dialog.querySelector(selector));
  const [search, value] = [form.querySelector("[type=search]"), form.querySelector("textarea")];
  let target, oldQuote;

  async function findPassages(words) {
    passages.textContent = "Searching …";
    const response = await fetch(`/cases/review/passages?${new URLSearchParams({ case: target.doc, q: words })}`);
    const found = response.ok ? await response.json() : [];
    passages.textContent = found.length ? "" : "No passage was found.";
    for (const { quote, page, locator } of found) {
      const button = element("button", { type: "button", textContent: `${quote} (${page ? `page ${page}` : locator})` });
      button.addEventListener("click", () => {
        [form.elements.quote.value, oldQuote] = [quote, null];
        // A cause or a recommendation is usually the sentence itself; a name is a few of its words.
        if (!value.value || /cause|recommendation/.test(target.field)) value.value = quote;
        passages.textContent = "";
        value.focus();
      });
      passages.appendChild(element("li")).append(button);
    }
    passages.querySelector("button")?.focus();
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-correct]");
    if (!button) return;
    const { certainty, quote, ...named } = JSON.parse(button.dataset.correct);
    target = named;
    form.reset();
    alert.textContent = passages.textContent = "";
    dialog.querySelector("h2").textContent = `${target.add ? "Add to" : "Correct"} ${button.dataset.name.toLowerCase()}`;
    for (const control of form.querySelectorAll("[name=value]")) control.value = target.value;
    form.elements.certainty.value = certainty ?? "confirmed";
    form.elements.quote.value = oldQuote = quote ?? "";
    form.elements.author.value = author();
    for (const label of form.querySelectorAll("[data-for], [data-but]")) {
      const isListed = (label.dataset.for ?? label.dataset.but).split(" ").includes(target.field);
      label.hidden = label.control.disabled = isListed === "but" in label.dataset;
    }
    dialog.showModal();
    if ("pick" in button.dataset) findPassages(`${button.dataset.name} of the failure`);
  });
  // The old quote supports the old value, and must not be cited for one that it does not hold.
  value.addEventListener("input", () => {
    const { quote } = form.elements;
    if (quote.value === oldQuote && !quote.value.toLowerCase().includes(value.value.trim().toLowerCase())) quote.value = "";
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (search.value.trim()) findPassages(search.value);
  });
  for (const area of form.querySelectorAll("textarea")) {
    area.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // values are one line
      form.requestSubmit();
    });
  }
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    localStorage.setItem("author", form.elements.author.value);
    change("POST", "/api/corrections", { ...target, ...Object.fromEntries(new FormData(form)) }, alert);
  });
}
