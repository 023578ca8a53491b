// Pans and zooms the scene, by pointer, wheel and keyboard.

/** @typedef {import("./arrows.js").Rectangle} Rectangle */
/** @typedef {{x: number, y: number, scale: number}} Position */

const MARGIN = 22;
/** A scene that would fit only below this scale is shown from its top, and not whole. */
const LEGIBLE_SCALE = 0.75;
/** In a narrow window a scene is wider than the view, so that its text can still be read. */
const LEAST_FITTED_SCALE = 0.7;
const DRAG_THRESHOLD = 4;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** @type {Map<number, PointerEvent>} The last event of each finger that is down. */
  fingers = new Map();

  /**
   * @param {HTMLElement} viewport
   * @param {HTMLElement} world
   * @param {() => void} onMove
   */
  constructor(viewport, world, onMove) {
    this.onMove = onMove;
    this.viewport = viewport;
    this.world = world;
    viewport.addEventListener("pointerdown", (event) => this.drag(event));
    viewport.addEventListener(
      "pointerdown",
      (event) => event.pointerType === "touch" && this.fingers.set(event.pointerId, event),
    );
    addEventListener("pointermove", (event) => this.pinch(event));
    addEventListener("pointerup", (event) => this.fingers.delete(event.pointerId));
    addEventListener("pointercancel", (event) => this.fingers.delete(event.pointerId));
    viewport.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  /** @returns {Position} */
  position() {
    return { x: this.x, y: this.y, scale: this.scale };
  }

  /** @param {Position} position */
  restore(position) {
    Object.assign(this, position);
    this.pan(0, 0);
  }

  /** @param {Rectangle} bounds */
  fit({ width, height }) {
    const room = { width: this.viewport.clientWidth - 2 * MARGIN, height: this.viewport.clientHeight - 2 * MARGIN };
    const whole = Math.min(room.width / width, room.height / height, 1.1);
    this.scale =
      whole >= LEGIBLE_SCALE
        ? whole
        : clamp(room.width / width, LEAST_FITTED_SCALE, height > 2 * room.height ? 1 : 0.9);
    this.x = MARGIN + (room.width - width * this.scale) / 2;
    this.y = MARGIN + Math.max(0, (room.height - height * this.scale) * 0.4);
    this.pan(0, 0);
  }

  /**
   * Centres a box that is out of sight.
   * @param {Rectangle} box
   */
  reveal({ x, y, width, height }) {
    /** @type {(start: number, length: number, room: number) => number} */
    const shift = (start, length, room) => (start < 0 || start + length > room ? (room - length) / 2 - start : 0);
    const { clientWidth, clientHeight } = this.viewport;
    const across = shift(this.x + x * this.scale, width * this.scale, clientWidth);
    this.pan(across, shift(this.y + y * this.scale, height * this.scale, clientHeight));
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  pan(across, down) {
    this.x += across;
    this.y += down;
    this.world.style.transform = `translate(${Math.round(this.x)}px, ${Math.round(this.y)}px) scale(${this.scale})`;
    this.onMove();
  }

  /** @param {Rectangle} box */
  isBelow({ y, height }) {
    return this.y + (y + height / 2) * this.scale > this.viewport.clientHeight;
  }

  /** @param {number} factor */
  zoom(factor, x = this.viewport.clientWidth / 2, y = this.viewport.clientHeight / 2) {
    const change = clamp(this.scale * factor, 0.1, 2.5) / this.scale;
    this.scale *= change;
    this.pan((this.x - x) * (change - 1), (this.y - y) * (change - 1));
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey) return this.pan(0, -(event.deltaY || event.deltaX) * unit);
    const { left, top } = this.viewport.getBoundingClientRect();
    // A pinch on a trackpad comes as small steps, with the control key.
    const step = clamp(event.deltaY * unit * (event.ctrlKey ? 0.01 : 0.0015), -0.3, 0.3);
    this.zoom(Math.exp(-step), event.clientX - left, event.clientY - top);
  }

  /** @param {PointerEvent} event */
  pinch(event) {
    const last = this.fingers.get(event.pointerId);
    if (!last) return;
    this.fingers.set(event.pointerId, event);
    const other = [...this.fingers.values()].find((it) => it.pointerId !== event.pointerId);
    if (!other) return;
    /** @param {PointerEvent} finger */
    const gap = (finger) => Math.max(1, Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY));
    const { left, top } = this.viewport.getBoundingClientRect();
    this.zoom(
      gap(event) / gap(last),
      (event.clientX + other.clientX) / 2 - left,
      (event.clientY + other.clientY) / 2 - top,
    );
  }

  /** @param {PointerEvent} start */
  drag(start) {
    if (start.button !== 0 || !start.isPrimary) return;
    const held = new AbortController();
    let [last, isDragging] = [start, false];
    /** @param {PointerEvent} event */
    const move = (event) => {
      if (event.pointerId !== start.pointerId) return;
      isDragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_THRESHOLD;
      if (!isDragging) return;
      if (this.fingers.size < 2) this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    };
    /** @param {MouseEvent} event */
    const swallow = (event) => {
      if (!isDragging) return;
      event.preventDefault();
      event.stopPropagation();
    };
    const { signal } = held;
    addEventListener("pointermove", move, { signal });
    // The end of a drag is no click, and that comes just after the release.
    addEventListener("click", swallow, { signal, capture: true });
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => setTimeout(() => held.abort()), { signal });
    }
    addEventListener("pointerup", () => removeEventListener("pointermove", move), { signal });
  }
}
