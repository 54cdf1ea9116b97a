"use strict";
// What all scripts share, and the sending of changes. Reading and asking work without any script.

const all = (selector) => document.querySelectorAll(selector);
const element = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const csrf = { "X-CSRFToken": document.querySelector("[name=csrf-token]").content };
const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

for (const form of all("[data-busy]")) {
  form.addEventListener("submit", () => form.setAttribute("aria-busy", "true"));
  addEventListener("pageshow", () => form.removeAttribute("aria-busy"));
}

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

const author = () => localStorage.getItem("author") ?? "";
const reload = () => location.reload();
const moveOn = ({ dataset }) => (dataset.then ? () => location.assign(dataset.then) : reload);
addEventListener("pageshow", () => (document.body.ariaBusy = null)); // the browser may keep a page that was left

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
    if (!button.dataset.confirm || confirm(button.dataset.confirm)) change(...button.dataset.send.split(" "), null, alert, moveOn(button));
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
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  function showDone(reply) {
    form.querySelector("[role=status]").textContent = form.dataset.done.replace(/\{(\w+)\}/g, (_, name) => reply[name]);
    form.reset();
    document.body.ariaBusy = null;
  }
  const signature = "signed" in form.dataset ? { author: author() } : {};
  const body = { ...fieldsOf(form), ...JSON.parse(event.submitter?.dataset.with ?? "{}"), ...signature };
  change("POST", form.dataset.post, body, form.querySelector("[role=alert]"), form.dataset.done ? showDone : moveOn(form));
});
