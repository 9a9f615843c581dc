// The card that shows what is behind a dot of a plot.

const HOVER_DELAY_MS = 60;
const GAP_PX = 14;
const EDGE_PX = 4;
const tooltip = document.querySelector("#pointed");
let pointed = null;

async function cardOf(dot) {
  const address = new URL(dot.closest("figure").dataset.card, location);
  address.searchParams.set("id", new URL(dot.getAttribute("href"), location).searchParams.get("id"));
  try {
    const response = await fetch(address);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return page.querySelector("#card, .problem") ?? page.body.textContent;
  } catch {
    return "The viewer does not answer. Start xtalrho view again.";
  }
}

// Beside the dot if there is room, else under or over it, and always on the screen.
function placeAt(dot) {
  const { left, right, top, bottom } = dot.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const lastLeft = clientWidth - width - EDGE_PX;
  const lastTop = clientHeight - height - EDGE_PX;
  const beside = [right + GAP_PX, left - GAP_PX - width].find((x) => x >= EDGE_PX && x <= lastLeft);
  const underOrOver = bottom + GAP_PX <= lastTop ? bottom + GAP_PX : top - GAP_PX - height;
  const onScreen = (at, last) => `${Math.max(EDGE_PX, Math.min(at, last))}px`;
  tooltip.style.left = onScreen(beside ?? left - width / 2, lastLeft);
  tooltip.style.top = onScreen(beside === undefined ? underOrOver : top, lastTop);
}

async function pointAt(dot) {
  pointed = dot;
  tooltip.hidden = true;
  if (!dot) return;
  // A pointer that only passes over a dot asks for nothing.
  await new Promise((resolve) => setTimeout(resolve, HOVER_DELAY_MS));
  if (pointed !== dot) return;
  const card = await cardOf(dot);
  if (pointed !== dot) return;
  tooltip.replaceChildren(card);
  tooltip.hidden = false;
  placeAt(dot);
}

addEventListener("pointerover", (event) => pointAt(event.target.closest(".plots a")));
addEventListener("pagehide", () => pointAt(null));
addEventListener("keydown", (event) => event.key === "Escape" && pointAt(null));
