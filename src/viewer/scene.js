// The 3D view of an entry: balls and sticks on a canvas, drawn from the back to the front.

import { Camera, distance, listen, minus, plus, times } from "./camera.js";

const COLOURS = {
  H: "#e8e8e8", D: "#78e6f0", C: "#808890", N: "#3c64e6", O: "#e63c32", F: "#8cd250", Cl: "#32b446", Br: "#a5502d",
  I: "#9632b4", S: "#dcbe1e", P: "#f08c1e", B: "#f0aaa0", Si: "#d2b48c", Se: "#dc9632",
};
const OTHER_COLOUR = "#b48ce6";
const RADII_A = { H: 0.18, D: 0.22 };
const RADIUS_A = 0.32;
const MARGIN_A = 0.8;
const BOND_WIDTH_A = 0.13;
const VOID_OPACITY = 0.35;
const RING_STEP_PX = 3.5;
const LABEL_HEIGHT_PX = 13;
const MAX_LABELS = 400;

// An element's symbol is written on a ball of at least this radius.
const SYMBOL_RADIUS_PX = 7;

const figure = document.querySelector("#scene");
const [status, canvas, caption] = figure.children;
const boxes = Object.fromEntries([...caption.querySelectorAll("input")].map((box) => [box.name, box]));
const pen = canvas.getContext("2d");
let scene, camera;

const atomsOf = (molecules) => molecules.flatMap(({ atoms }) => atoms);
const positions = (molecules) => atomsOf(molecules).map((atom) => atom.position_a);
const colourOf = (element) => COLOURS[element] ?? OTHER_COLOUR;

// Bit k of a corner's index says whether it lies at the far end of edge k.
const corners = (edges) => edges.reduce((all, edge) => [...all, ...all.map((at) => plus(at, edge))], [[0, 0, 0]]);

function stroke(trace, colour, width, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.beginPath();
  trace();
  pen.stroke();
  pen.setLineDash([]);
}

const line = (points, ...look) => stroke(() => points.forEach(([x, y]) => pen.lineTo(x, y)), ...look);
const circle = ([x, y], radius, ...look) => stroke(() => pen.arc(x, y, radius, 0, 2 * Math.PI), ...look);

// A wavy line across the end of a stick.
function wave(from, to, size_px, colour) {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const [along, across] = [[Math.cos(angle), Math.sin(angle), 0], [-Math.sin(angle), Math.cos(angle), 0]];
  const point = (share) => plus(to, times(plus(times(across, share), times(along, Math.sin(2 * Math.PI * share) / 4)), size_px));
  line(Array.from({ length: 25 }, (_, step) => point(step / 12 - 1)), colour, 1.5);
}

// One path, so that the colour is no deeper where discs overlap.
function veil(places, radius, colour) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: VOID_OPACITY });
  pen.beginPath();
  for (const [x, y] of places) {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  }
  pen.fill();
  pen.globalAlpha = 1;
}

function ball({ element, is_minor, marks }, place, radius, { ink, paper }) {
  marks.forEach((mark, step) => {
    circle(place, radius + RING_STEP_PX * (step + 1), scene.marks[mark].colour, 2, scene.marks[mark].dashes_px);
  });
  const outline = element === "H" ? COLOURS.C : colourOf(element);
  circle(place, radius, is_minor ? outline : "#222", is_minor ? 3 : 1.5);
  pen.fillStyle = is_minor ? paper : colourOf(element);
  pen.fill();
  if (radius >= SYMBOL_RADIUS_PX && !["H", "C", "N", "O"].includes(element)) {
    pen.fillStyle = is_minor ? ink : "#000";
    pen.fillText(element, place[0], place[1] + 1);
  }
}

// Each label takes the first free place around its atom. One that finds none waits for a closer view.
function writeLabels(labels, size, halo) {
  const isOnCanvas = ({ place }) => size.every((length, axis) => place[axis] > 0 && place[axis] < length);
  const shown = labels.filter(isOnCanvas).sort((a, b) => a.rank - b.rank || b.place[2] - a.place[2]).slice(0, MAX_LABELS);
  // Each is a centre, half a width and half a height.
  const taken = shown.map(({ place: [x, y], radius }) => [x, y, 0.7 * radius, 0.7 * radius]);
  const isFree = ([x, y, across, down]) => x > across && x < size[0] - across && y > down && y < size[1] - down
    && taken.every(([u, v, wide, high]) => Math.abs(x - u) >= across + wide || Math.abs(y - v) >= down + high);
  for (const { words, place: [x, y], radius, colour, away = [1, -1] } of shown) {
    const [across, down] = [pen.measureText(words).width / 2 + 1, LABEL_HEIGHT_PX / 2];
    const outwards = ([right, below]) => right * away[0] + below * away[1];
    const area = [[1, -0.6], [-1, -0.6], [1, 0.6], [-1, 0.6], [0, -1], [0, 1]]
      .sort((a, b) => outwards(b) - outwards(a))
      .map(([right, below]) => [x + right * (radius + across), y + below * (radius + down), across, down])
      .find(isFree);
    if (!area) continue;
    taken.push(area);
    Object.assign(pen, { fillStyle: colour, strokeStyle: halo, lineWidth: 3 });
    pen.strokeText(words, area[0], area[1]);
    pen.fillText(words, area[0], area[1]);
  }
}

// Adds to `shapes` each height with the function that draws there, and to `labels` what is to be written.
function addMolecule({ atoms, bonds, cuts }, project, palette, shapes, labels) {
  const { px_per_a } = camera;
  const isShown = (atom) => !atom.is_minor || boxes.minor.checked;
  const places = atoms.map((atom) => project(atom.position_a));
  const radii = atoms.map((atom) => px_per_a * (RADII_A[atom.element] ?? RADIUS_A));
  const width = px_per_a * BOND_WIDTH_A;
  // For each atom, the direction on the screen that leads away from its bonds.
  const aways = atoms.map(() => [0, 0]);
  for (const [a, b] of bonds.flatMap(([a, b]) => [[a, b], [b, a]])) aways[a] = plus(aways[a], minus(places[a], places[b]));
  // A stick starts at the surface of its ball.
  const surface = (atom, towards) =>
    plus(places[atom], times(minus(towards, places[atom]), (0.9 * radii[atom]) / distance(towards, places[atom])));
  for (const [a, b] of bonds.filter((bond) => bond.every((atom) => isShown(atoms[atom])))) {
    const ends = [surface(a, places[b]), surface(b, places[a])];
    const look = atoms[a].is_minor || atoms[b].is_minor ? [width / 2.5, [4, 3]] : [width];
    shapes.push([(ends[0][2] + ends[1][2]) / 2, () => line(ends, palette.quiet, ...look)]);
  }
  for (const { atom, middle_a } of cuts) {
    const end = project(middle_a);
    shapes.push([(places[atom][2] + end[2]) / 2, () => {
      line([surface(atom, end), end], palette.quiet, width);
      wave(places[atom], end, px_per_a * RADIUS_A, palette.ink);
    }]);
  }
  atoms.forEach((atom, index) => {
    if (!isShown(atom)) return;
    const [place, mark] = [places[index], scene.marks[atom.marks.at(-1)]];
    shapes.push([place[2], () => ball(atom, place, radii[index], palette)]);
    if (!boxes.labels.checked && (!mark || boxes.cell.checked)) return;
    labels.push({
      words: atom.label, place, away: aways[index], colour: mark?.colour ?? palette.ink,
      radius: radii[index] + RING_STEP_PX * atom.marks.length,
      // A rule that rings few atoms gets the room first, and H gets it last.
      rank: (mark?.labels.length ?? (atom.element === "H" ? 2e4 : 1e4)) + atom.is_minor / 2,
    });
  });
}

function draw() {
  const size = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = times(size, devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineJoin: "round", font: "600 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  const style = getComputedStyle(canvas);
  const names = ["ink", "quiet", "paper", "series0", "series1"];
  const palette = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
  const molecules = boxes.cell.checked ? scene.filled_cell : scene.molecules;
  const box = boxes.cell.checked ? corners(scene.cell_a) : [];
  const ends = molecules.flatMap(({ cuts }) => cuts.map((cut) => cut.middle_a));
  const project = camera.projection([...positions(molecules), ...ends, ...box], MARGIN_A, size);

  const [shapes, labels] = [[], []];
  box.map(project).forEach((corner, index, all) => {
    ["a", "b", "c"].forEach((words, edge) => {
      if (index & (1 << edge)) return;
      const end = all[index | (1 << edge)];
      shapes.push([(corner[2] + end[2]) / 2, () => line([corner, end], palette.quiet, 1)]);
      if (index === 0) labels.push({ words, place: end, radius: 2, colour: palette.quiet, rank: 0 });
    });
  });
  molecules.forEach((molecule) => addMolecule(molecule, project, palette, shapes, labels));
  for (const { hydrogen_a, acceptor_a, element } of boxes.hydrogen_bonds.checked ? scene.hydrogen_bonds : []) {
    const [from, to] = [hydrogen_a, acceptor_a].map(project);
    shapes.push([Math.min(from[2], to[2]) - 2, () => line([from, to], palette.series0, 2, [4, 3])]);
    // An empty ring shows an acceptor whose molecule is not drawn. Any other hides it.
    shapes.push([to[2] - 1, () => circle(to, 0.7 * camera.px_per_a * RADIUS_A, colourOf(element), 1.5)]);
  }
  if (boxes.voids.checked) veil(scene.void_balls_a.map(project), camera.px_per_a * scene.ball_radius_a, palette.series1);
  shapes.sort((a, b) => a[0] - b[0]).forEach(([, shape]) => shape());
  writeLabels(labels, size, palette.paper);
}

function showCell(isShown) {
  boxes.cell.checked = boxes.hydrogen_bonds.checked = boxes.voids.checked = isShown;
}

function fillCaption() {
  const key = caption.querySelector("#marked");
  for (const { rule, labels, colour, dashes_px } of scene.marks) {
    const item = caption.querySelector("template").content.firstElementChild.cloneNode(true);
    item.querySelector("circle").setAttribute("stroke", colour);
    item.querySelector("circle").setAttribute("stroke-dasharray", dashes_px.join(" ") || "none");
    item.querySelector("b").append(rule);
    item.append(`: ${[...new Set(labels)].join(", ")}`);
    key.append(item);
  }
  for (const note of scene.notes) {
    key.append(Object.assign(document.createElement("li"), { textContent: `${note[0].toUpperCase()}${note.slice(1)}.` }));
  }
  boxes.minor.parentElement.hidden = !atomsOf(scene.molecules).some((atom) => atom.is_minor);
  boxes.hydrogen_bonds.parentElement.hidden = !scene.hydrogen_bonds.length;
  boxes.voids.parentElement.hidden = !scene.void_balls_a.length;
  boxes.voids.parentElement.append(` (${scene.void_percent.toFixed(1)}%)`);
}

// The page of an entry in a large file comes without its warnings.
async function fetchWarnings(link) {
  const page = new DOMParser().parseFromString(await (await fetch(link.href)).text(), "text/html");
  link.parentElement.replaceWith(page.querySelector("#warnings, .problem"));
}

document.querySelectorAll("#warnings > a").forEach(fetchWarnings);

try {
  const response = await fetch(figure.dataset.source);
  if (!response.ok) throw new Error(await response.text());
  scene = await response.json();
  camera = new Camera(positions(scene.molecules));
  fillCaption();
  // Ringed atoms are easier to see on one molecule than in a filled cell.
  showCell(!scene.marks.length);
  status.hidden = true;
  canvas.hidden = caption.hidden = false;
  listen(camera, canvas, caption.querySelectorAll("button"), draw);
  caption.addEventListener("change", ({ target }) => {
    // Hydrogen bonds and voids are drawn only in the cell.
    if (target === boxes.cell) showCell(target.checked);
    else if (target === boxes.hydrogen_bonds || target === boxes.voids) boxes.cell.checked = true;
    draw();
  });
  new ResizeObserver(draw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  draw();
} catch (error) {
  status.className = "problem";
  status.textContent = `There is no 3D view: ${error.message}`;
}
