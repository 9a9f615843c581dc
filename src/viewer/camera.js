// How the 3D view is turned, zoomed and moved, by mouse, fingers, keys and buttons.

const TURN_PER_PX = 0.01;
const TURN_PER_KEY = 0.15;
const MOVE_PER_KEY_PX = 24;
const ZOOM_PER_STEP = 1.25;
const FILLED_SHARE = 0.85;
const ZOOM_LIMITS = [0.3, 40];

// What one step of a wheel scrolls in pixels, lines or pages, by the event's deltaMode.
const WHEEL_STEPS = [100, 3, 1];

// A pinch on a touchpad comes as a wheel with Ctrl, in far smaller amounts.
const PINCH_GAIN = 5;

export const plus = (a, b) => a.map((x, axis) => x + b[axis]);
export const times = (a, factor) => a.map((x) => x * factor);
export const minus = (a, b) => plus(a, times(b, -1));
export const centre = (points) => times(points.reduce(plus), 1 / points.length);
export const distance = (a, b) => Math.hypot(...minus(a, b));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);

export class Camera {
  // It starts out facing the widest spread of these points.
  constructor(points_a) {
    this.faced_a = points_a;
    this.reset();
  }

  reset() {
    // The directions, in the crystal, of the screen's right, up and front.
    this.frame = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
    this.zoom = 1;
    // From the middle of what is shown to the point that the view turns about.
    this.shift_a = [0, 0, 0];
    const middle = centre(this.faced_a);
    // Jacobi's rotations find the principal axes.
    for (let sweep = 0; sweep < 5; sweep++) {
      for (const [first, second] of [[0, 1], [0, 2], [1, 2]]) {
        let [mixed, difference] = [0, 0];
        for (const point of this.faced_a) {
          const [x, y] = [first, second].map((axis) => dot(minus(point, middle), this.frame[axis]));
          mixed += 2 * x * y;
          difference += x * x - y * y;
        }
        this.rotate(first, second, Math.atan2(mixed, difference) / 2);
      }
    }
    this.firstFrame = [...this.frame];
  }

  rotate(first, second, angle) {
    const [u, v, cos, sin] = [this.frame[first], this.frame[second], Math.cos(angle), Math.sin(angle)];
    this.frame[first] = plus(times(u, cos), times(v, sin));
    this.frame[second] = minus(times(v, cos), times(u, sin));
  }

  turn([right, down]) {
    this.rotate(0, 2, right);
    this.rotate(1, 2, -down);
  }

  move([right_px, down_px]) {
    const step = minus(times(this.frame[0], right_px), times(this.frame[1], down_px));
    this.shift_a = minus(this.shift_a, times(step, 1 / this.px_per_a));
  }

  // The point at `fixed_px` from the middle of the canvas stays where it is.
  zoomBy(factor, fixed_px = [0, 0]) {
    const gain = clamp(this.zoom * factor, ZOOM_LIMITS) / this.zoom;
    this.zoom *= gain;
    this.px_per_a *= gain;
    this.move(times(fixed_px, 1 - gain));
  }

  // The function that gives a point's x, y and height in pixels. After a reset, all `points_a` fit the canvas.
  projection(points_a, margin_a, [width, height]) {
    const spans = this.firstFrame.map((direction) => points_a.map((point) => dot(direction, point))
      .reduce(([low, high], along) => [Math.min(low, along), Math.max(high, along)], [Infinity, -Infinity]));
    const [across_a, down_a] = spans.map(([low, high]) => high - low + 2 * margin_a);
    this.px_per_a = this.zoom * FILLED_SHARE * Math.min(width / across_a, height / down_a);
    const pivot = spans.map(([low, high], axis) => times(this.firstFrame[axis], (low + high) / 2)).reduce(plus, this.shift_a);
    return (point) => {
      const [x, y, z] = this.frame.map((direction) => this.px_per_a * dot(direction, minus(point, pivot)));
      return [width / 2 + x, height / 2 - y, z];
    };
  }
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Each button does what the key in its value does.
export function listen(camera, canvas, buttons, draw) {
  const fromMiddle = ({ clientX, clientY }) => {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    return [clientX - x - width / 2, clientY - y - height / 2];
  };
  const held = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    held.set(event.pointerId, fromMiddle(event));
    canvas.setPointerCapture(event.pointerId);
  });
  for (const end of ["pointerup", "pointercancel"]) canvas.addEventListener(end, (event) => held.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    if (!held.has(event.pointerId)) return;
    const before = [...held.values()];
    const after = [...held.set(event.pointerId, fromMiddle(event)).values()];
    const step = minus(centre(after), centre(before));
    if (held.size > 1 || event.shiftKey || event.buttons > 1) camera.move(step);
    else camera.turn(times(step, TURN_PER_PX));
    if (held.size > 1) camera.zoomBy((distance(...after) + 1) / (distance(...before) + 1), centre(after));
    draw();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const steps = (event.deltaY / WHEEL_STEPS[event.deltaMode]) * (event.ctrlKey ? PINCH_GAIN : 1);
    camera.zoomBy(ZOOM_PER_STEP ** -clamp(steps, [-2, 2]), fromMiddle(event));
    draw();
  }, { passive: false });

  const press = (key, hasShift) => {
    if (ARROWS[key] && hasShift) camera.move(times(ARROWS[key], MOVE_PER_KEY_PX));
    else if (ARROWS[key]) camera.turn(times(ARROWS[key], TURN_PER_KEY));
    else if (key === "+" || key === "=") camera.zoomBy(ZOOM_PER_STEP);
    else if (key === "-") camera.zoomBy(1 / ZOOM_PER_STEP);
    else if (key === "0") camera.reset();
    else return false;
    draw();
    return true;
  };
  canvas.addEventListener("keydown", (event) => {
    // Alt and the left arrow is Back, and Ctrl and + zooms the page.
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (press(event.key, event.shiftKey)) event.preventDefault();
  });
  for (const button of buttons) button.addEventListener("click", () => press(button.value));
}
