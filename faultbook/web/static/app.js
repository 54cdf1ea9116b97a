"use strict";
// The pages work without this, but for copying, uploading, correcting and reviewing.

const all = (selector) => document.querySelectorAll(selector);
const element = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const csrf = { "X-CSRFToken": document.querySelector("[name=csrf-token]").content };
const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

for (const form of all("[data-busy]")) {
  form.addEventListener("submit", () => form.setAttribute("aria-busy", "true"));
  addEventListener("pageshow", () => form.removeAttribute("aria-busy"));
}

function showHighlight(sheet) {
  const mark = sheet.querySelector(".highlight")?.getBoundingClientRect();
  const frame = sheet.getBoundingClientRect();
  if (mark) sheet.scrollBy(0, mark.top - frame.top - frame.height / 3);
}
all(".sheet").forEach(showHighlight);

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page that is served over plain HTTP to another machine has no clipboard object.
  const area = document.body.appendChild(element("textarea", { value: text }));
  area.select();
  document.execCommand("copy");
  area.remove();
}

for (const button of all("[data-copy], [data-copy-link]")) {
  const status = button.parentElement.querySelector("[role=status]");
  button.addEventListener("click", () =>
    copy(button.dataset.copy ?? location.href).then(
      () => (status.textContent = "Copied."),
      () => (status.textContent = "The browser did not allow copying."),
    ),
  );
}

function send(address, file, bar) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
    request.open("PUT", address);
    request.setRequestHeader(...Object.entries(csrf)[0]);
    request.responseType = "json";
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    request.onload = () => (request.status === 201 ? resolve() : reject(new Error(request.response?.detail ?? "It was refused.")));
    request.onerror = () => reject(new Error("The connection broke."));
    request.send(file);
  });
}

async function upload(file, client, list) {
  const address = `/api/uploads?${new URLSearchParams({ name: file.name, client })}`;
  const [bar, state] = [element("progress", { value: 0 }), element("span", { textContent: "Sending" })];
  const item = list.appendChild(element("li"));
  item.append(element("b", { textContent: file.name }), bar, state);
  try {
    await send(address, file, bar);
    bar.removeAttribute("value");
    state.textContent = "Reading";
    let found = { status: "waiting" };
    while (found.status === "waiting") {
      await pause(1);
      found = await (await fetch(address)).json();
    }
    if (found.status !== "indexed") throw new Error(found.reason ?? found.detail);
    state.textContent = "Answerable";
    item.append(element("a", { href: `/?${new URLSearchParams({ doc: found.doc_id })}`, textContent: "Ask it" }));
  } catch (error) {
    Object.assign(state, { textContent: error.message, className: "warn" });
  }
  bar.remove();
}

for (const zone of all("[data-drop]")) {
  const [picker, list] = [zone.querySelector("input"), zone.querySelector("ul")];
  const take = (files) => [...files].forEach((file) => upload(file, zone.querySelector("[name=client]")?.value ?? "", list));
  picker.addEventListener("change", () => {
    take(picker.files);
    picker.value = "";
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") take(event.dataTransfer.files);
    });
  }
}

const author = () => localStorage.getItem("author") ?? "";
const reload = () => location.reload();

// Sends a change to the API. `onSaved` gets the reply, and a refusal's cause goes into `alert`.
async function change(method, address, body, alert, onSaved = reload) {
  if (document.body.ariaBusy) return; // a double click sends once
  document.body.ariaBusy = "true";
  alert.textContent = "";
  try {
    const headers = { "Content-Type": "application/json", ...csrf };
    const response = await fetch(address, { method, headers, body: body && JSON.stringify(body) });
    const reply = response.status === 204 ? {} : await response.json();
    if (!response.ok) throw new Error(reply.detail);
    onSaved(reply);
  } catch (error) {
    alert.textContent = error.message;
    alert.scrollIntoView({ block: "nearest" });
    document.body.ariaBusy = null;
  }
}

for (const button of all("[data-send]")) {
  const alert = button.parentElement.querySelector("[role=alert]");
  button.addEventListener("click", () => {
    if (!button.dataset.confirm || confirm(button.dataset.confirm)) change(...button.dataset.send.split(" "), null, alert);
  });
}

// A form's fields as JSON: a tick box is true or false, and the controls marked data-list make up lists.
function fieldsOf(form) {
  const fields = {};
  for (const { name, type, value, checked, dataset } of form.querySelectorAll("[name]")) {
    if ("list" in dataset) (fields[name] ??= []).push(...(value && (checked || type !== "checkbox") ? [value] : []));
    else fields[name] = type === "checkbox" ? checked : value;
  }
  return fields;
}

// With data-done, the page stays and shows that text, in which {name} stands for a field of the reply.
for (const form of all("[data-post]")) {
  function showDone(reply) {
    form.querySelector("[role=status]").textContent = form.dataset.done.replace(/\{(\w+)\}/g, (_, name) => reply[name]);
    form.reset();
    document.body.ariaBusy = null;
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const signature = "signed" in form.dataset ? { author: author() } : {};
    const body = { ...fieldsOf(form), ...JSON.parse(event.submitter?.dataset.with ?? "{}"), ...signature };
    change("POST", form.dataset.post, body, form.querySelector("[role=alert]"), form.dataset.done ? showDone : reload);
  });
}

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
