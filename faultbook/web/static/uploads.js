"use strict";
// Uploading and replacing files, and following those that the server has yet to read. A restart of it is waited out.

const POLL_SECONDS = 2;

// Resolves to the status and the reply, with the status 0 if the connection broke.
function sendOnce(address, file, bar) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
    request.open("PUT", address);
    request.setRequestHeader(...Object.entries(csrf)[0]);
    request.responseType = "json";
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    request.onloadend = () => resolve({ status: request.status, reply: request.response });
    request.send(file);
  });
}

async function getOnce(address) {
  try {
    const response = await fetch(address);
    return { status: response.status, reply: await response.json().catch(() => null) };
  } catch {
    return { status: 0 };
  }
}

// Tries until the server itself answers. A proxy in front of a stopped one gives a status of 500 or more with no JSON.
async function untilAnswered(attempt, state) {
  for (;;) {
    const result = await attempt();
    if (result.reply || (result.status && result.status < 500)) return result;
    state.textContent = "Waiting for the server";
    await pause(POLL_SECONDS);
  }
}

function askToReplace(item) {
  const [yes, no] = ["Replace it", "Keep the old one"].map((name) => element("button", { type: "button", className: "small", textContent: name }));
  item.append(yes, no);
  yes.focus();
  return new Promise((resolve) => {
    for (const button of [yes, no]) {
      button.addEventListener("click", () => {
        yes.remove();
        no.remove();
        resolve(button === yes);
      });
    }
  });
}

async function upload(file, where, list) {
  const address = `/api/uploads?${new URLSearchParams({ name: file.name, ...where })}`;
  const [bar, state] = [element("progress", { value: 0 }), element("span", { textContent: "Sending" })];
  const item = list.appendChild(element("li"));
  item.append(element("b", { className: "file", textContent: file.name }), bar, state);
  try {
    await file.slice(0, 1).arrayBuffer(); // a folder, or a file that cannot be read, would look like a broken connection
    let { status, reply } = await untilAnswered(() => sendOnce(address, file, bar), state);
    if (status === 409 && !where.doc) {
      state.textContent = reply.detail;
      if (!(await askToReplace(item))) throw new Error("Not saved; the old file stays.");
      ({ status, reply } = await untilAnswered(() => sendOnce(`${address}&replace=true`, file, bar), state));
    }
    bar.removeAttribute("value");
    if (status === 201) followProgress();
    while (reply?.status === "waiting") {
      state.textContent = "Reading";
      await pause(1);
      ({ reply } = await untilAnswered(() => getOnce(address), state));
    }
    state.textContent = reply?.status === "indexed" ? "Answerable" : (reply?.reason ?? reply?.detail ?? "It was refused.");
    state.className = reply?.status === "indexed" ? "good" : "warn";
    if (reply?.status === "indexed") item.append(element("a", { href: `/?${new URLSearchParams({ doc: reply.doc_id })}`, textContent: "Ask it" }));
    if (reply?.doc_id) item.append(element("a", { href: `/library/documents/${reply.doc_id}`, textContent: "Open it" }));
  } catch (error) {
    Object.assign(state, { textContent: error.message, className: "warn" });
  }
  bar.remove();
}

// Whenever the files on their way change, the Library's part of the page is fetched again, unless somebody is working in it.
let isFollowing = false;

async function followProgress() {
  if (isFollowing || !document.getElementById("live")) return;
  isFollowing = true;
  for (let shown; shown !== "[]"; await pause(POLL_SECONDS)) {
    const { status, reply } = await getOnce("/api/progress");
    if (status === 401) break;
    const live = document.getElementById("live");
    if (status !== 200 || JSON.stringify(reply) === shown || live.contains(document.activeElement)) continue;
    const page = location.pathname.startsWith("/library") ? location.href : "/library";
    const html = await fetch(page).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("live");
    if (!fresh) continue;
    live.replaceWith(fresh);
    shown = JSON.stringify(reply);
  }
  isFollowing = false;
}
if (document.querySelector("[data-progress]")) followProgress();

for (const zone of all("[data-upload]")) {
  const [picker, list] = [zone.querySelector("[type=file]"), zone.querySelector("ul")];
  const { doc, file: replaced } = zone.dataset;
  function take(files) {
    for (const file of files) {
      if (doc && !confirm(`Put ${file.name} in place of ${replaced}? A copy of the old file is kept in the folder .replaced beside it.`)) continue;
      upload(file, doc ? { doc } : { client: zone.querySelector("[name=client]")?.value ?? "" }, list);
    }
  }
  picker?.addEventListener("change", () => {
    take([...picker.files]);
    picker.value = "";
  });
  for (const name of "drop" in zone.dataset ? ["dragover", "dragleave", "drop"] : []) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") take([...event.dataTransfer.files]);
    });
  }
}
