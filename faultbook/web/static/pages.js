"use strict";
// A report's page: zooming it, and bringing a highlight into view.

const ZOOMS = [1, 1.5, 2, 3, 4];

function showHighlight(sheet, highlight = sheet.querySelector("svg g")) {
  if (!highlight) return;
  const [mark, frame] = [highlight, sheet].map((part) => part.getBoundingClientRect());
  sheet.scrollBy(mark.left - frame.left - Math.max(8, (frame.width - mark.width) / 2), mark.top - frame.top - frame.height / 3);
}

function showCitation() {
  const cited = location.hash.startsWith("#cite-") && document.getElementById(location.hash.slice(1));
  if (!cited) return;
  const sheet = cited.closest(".sheet");
  if (sheet) showHighlight(sheet, cited);
  cited.scrollIntoView({ block: "center", inline: "nearest" });
}

all(".sheet").forEach((sheet) => showHighlight(sheet));
addEventListener("hashchange", showCitation);
showCitation();

for (const button of all("[data-zoom]")) {
  const sheet = button.parentElement.nextElementSibling;
  button.addEventListener("click", () => {
    const before = ZOOMS[sheet.dataset.step ?? 0];
    sheet.dataset.step = Math.min(ZOOMS.length - 1, Math.max(0, +(sheet.dataset.step ?? 0) + +button.dataset.zoom));
    const zoom = ZOOMS[sheet.dataset.step];
    const [x, y] = [sheet.scrollLeft + sheet.clientWidth / 2, sheet.scrollTop + sheet.clientHeight / 2];
    sheet.firstElementChild.style.width = `${100 * zoom}%`;
    sheet.scrollTo((x * zoom) / before - sheet.clientWidth / 2, (y * zoom) / before - sheet.clientHeight / 2);
    showHighlight(sheet, sheet.querySelector("g:target") ?? undefined);
  });
}
