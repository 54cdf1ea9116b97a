"use strict";
// The pages work without this, but for copying, uploading and correcting.

const all = (selector) => document.querySelectorAll(selector);
const element = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

for (const form of all("[data-busy]")) {
  form.addEventListener("submit", () => form.setAttribute("aria-busy", "true"));
  addEventListener("pageshow", () => form.removeAttribute("aria-busy"));
}

for (const sheet of all(".sheet")) {
  const mark = sheet.querySelector(".highlight")?.getBoundingClientRect();
  const frame = sheet.getBoundingClientRect();
  if (mark) sheet.scrollTo(0, mark.top - frame.top - frame.height / 3);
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

function send(address, file, bar) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
    request.open("PUT", address);
    request.responseType = "json";
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    request.onload = () => (request.status === 201 ? resolve() : reject(new Error(request.response?.detail ?? "It was refused.")));
    request.onerror = () => reject(new Error("The connection broke."));
    request.send(file);
  });
}

async function upload(file, list) {
  const address = `/api/uploads?${new URLSearchParams({ name: file.name })}`;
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
  const take = (files) => [...files].forEach((file) => upload(file, list));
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

async function change(method, address, body, alert) {
  alert.textContent = "";
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(address, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error((await response.json()).detail);
    location.reload();
  } catch (error) {
    alert.textContent = error.message;
  }
}

for (const button of all("[data-send]")) {
  const alert = button.parentElement.querySelector("[role=alert]");
  button.addEventListener("click", () => change(...button.dataset.send.split(" "), null, alert));
}

for (const dialog of all("dialog")) {
  const [form, alert] = [dialog.querySelector("form"), dialog.querySelector("[role=alert]")];
  let target;
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-correct]");
    if (!button) return;
    target = JSON.parse(button.dataset.correct);
    form.reset();
    alert.textContent = "";
    form.elements.value.value = target.value;
    form.elements.author.value = localStorage.getItem("author") ?? "";
    for (const label of form.querySelectorAll("[data-for]")) {
      label.hidden = label.control.disabled = !label.dataset.for.split(" ").includes(target.field);
    }
    dialog.showModal();
  });
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    localStorage.setItem("author", form.elements.author.value);
    change("POST", "/api/corrections", { ...target, ...Object.fromEntries(new FormData(form)) }, alert);
  });
}
