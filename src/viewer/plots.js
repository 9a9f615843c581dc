// The card that shows what is behind a dot of a plot.

const HOVER_DELAY_MS = 60;
const GAP_PX = 14;
const tooltip = document.querySelector("#pointed");
let pointed = null;

async function show(dot) {
  // A pointer that only passes over a dot asks for nothing.
  await new Promise((resolve) => setTimeout(resolve, HOVER_DELAY_MS));
  if (pointed !== dot) return;
  const query = new URL(dot.getAttribute("href"), location).search;
  const picture = document.createElement("img");
  picture.className = "drawing";
  let label;
  try {
    const response = await fetch(`/label.json${query}`);
    if (response.ok) {
      const entry = await response.json();
      label = entry.label;
      picture.src = entry.drawing;
    } else {
      label = await response.text();
    }
  } catch {
    label = "The viewer does not answer. Start xtalrho view again.";
  }
  if (pointed !== dot) return;
  picture.hidden = !picture.src;
  tooltip.replaceChildren(picture, label);
  tooltip.hidden = false;
  const { left, right, top } = dot.getBoundingClientRect();
  const fitsRight = right + GAP_PX + tooltip.offsetWidth < innerWidth;
  tooltip.style.left = `${fitsRight ? right + GAP_PX : left - GAP_PX - tooltip.offsetWidth}px`;
  tooltip.style.top = `${Math.max(0, Math.min(top, innerHeight - tooltip.offsetHeight))}px`;
}

function pointAt(dot) {
  pointed = dot;
  tooltip.hidden = true;
  if (dot) show(dot);
}

if (tooltip) {
  addEventListener("pointerover", (event) => pointAt(event.target.closest(".plots a")));
  addEventListener("pagehide", () => pointAt(null));
}
