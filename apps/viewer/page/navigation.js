// Steering the camera with the mouse, fingers and keys.

const CLICK_PIXELS = 4; // A pointer that strays further is dragging.
const ORBIT_RADIANS = Math.PI; // For a drag of the picture's height.
const STEER_RADIANS = 1.5;
const ZOOM_A_PIXEL = 0.0012;
const FLIGHT_SPEED = 0.5; // In pivot distances a second.
const HURRY = 4;

// By their place on the keyboard, whatever its layout: rightward, upward and ahead.
const FLIGHT_KEYS = {
  KeyW: [0, 0, 1],
  KeyS: [0, 0, -1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
};

// Whether a key is the browser's, or is being typed into something.
export function isForOthers(event) {
  const isTyping = event.target.matches?.("input[type=text], select, dialog, dialog *");
  return isTyping || event.ctrlKey || event.metaKey || event.altKey;
}

export class Navigation {
  #pointers = new Map();
  #press = null; // Where a pointer went down, while that may yet be a click.
  #held = new Set();
  #isHurrying = false;
  #flightTime = null;
  #stage;
  #picture;
  #steer;

  // `steer` is given a function that moves the camera, and `onClick` the event.
  constructor(stage, picture, steer, onClick) {
    this.#stage = stage;
    this.#picture = picture;
    this.#steer = steer;
    stage.addEventListener("pointerdown", (event) => this.#grab(event));
    stage.addEventListener("pointermove", (event) => this.#drag(event));
    stage.addEventListener("pointerup", (event) => this.#press && onClick(event));
    stage.addEventListener("lostpointercapture", (event) => this.#release(event));
    stage.addEventListener("wheel", (event) => this.#roll(event), { passive: false });
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("keydown", (event) => this.#key(event, !isForOthers(event)));
    addEventListener("keyup", (event) => this.#key(event, false));
    addEventListener("blur", () => this.#held.clear());
  }

  get isActive() {
    return this.#pointers.size > 0 || this.#held.size > 0;
  }

  #grab(event) {
    if (event.target.closest("#messages")) return;
    const place = [event.clientX, event.clientY];
    this.#pointers.set(event.pointerId, place);
    this.#press = this.#pointers.size === 1 && event.button === 0 ? place : null;
    this.#stage.setPointerCapture(event.pointerId);
    this.#picture.focus();
  }

  #release(event) {
    this.#pointers.delete(event.pointerId);
    this.#press = null;
    this.#stage.classList.remove("dragging");
  }

  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    const place = [event.clientX, event.clientY];
    const between = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (!last || (this.#press && between(place, this.#press) < CLICK_PIXELS)) return;
    this.#press = null;
    this.#stage.classList.add("dragging");
    this.#pointers.set(event.pointerId, place);

    const [x, y] = place.map((value, i) => (value - last[i]) / this.#picture.clientHeight);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== place);
    this.#steer((camera) => {
      if (other) {
        camera.pan(x / 2, y / 2);
        const pinch = Math.max(between(last, other), 1) / Math.max(between(place, other), 1);
        if (pinch !== 1) camera.zoom(pinch);
      } else if (event.buttons !== 1 || (event.shiftKey && this.#held.size === 0)) {
        camera.pan(x, y);
      } else if (this.#held.size > 0) {
        camera.turn(x * STEER_RADIANS, y * STEER_RADIANS);
      } else {
        camera.orbit(x * ORBIT_RADIANS, y * ORBIT_RADIANS);
      }
    });
  }

  #roll(event) {
    if (event.target.closest("#messages")) return;
    event.preventDefault();
    const pixelsAUnit = [1, 33, 400][event.deltaMode];
    const gain = event.ctrlKey ? 6 : 1; // A touchpad's pinch arrives as small steps, with Ctrl.
    const factor = Math.exp(event.deltaY * pixelsAUnit * gain * ZOOM_A_PIXEL);
    if (factor !== 1) this.#steer((camera) => camera.zoom(factor));
  }

  #key(event, isDown) {
    this.#isHurrying = event.shiftKey;
    if (!(event.code in FLIGHT_KEYS)) return;
    if (!isDown) {
      this.#held.delete(event.code);
      return;
    }
    this.#held.add(event.code);
    if (this.#flightTime === null) {
      this.#flightTime = performance.now() - 16; // So that the briefest tap moves.
      this.#fly();
    }
  }

  #fly() {
    if (this.#held.size === 0) {
      this.#flightTime = null;
      return;
    }
    const now = performance.now();
    const seconds = Math.min((now - this.#flightTime) / 1000, 0.1);
    const step = seconds * FLIGHT_SPEED * (this.#isHurrying ? HURRY : 1);
    this.#flightTime = now;
    this.#steer((camera) => {
      for (const code of this.#held) camera.fly(...FLIGHT_KEYS[code].map((way) => way * step));
    });
    requestAnimationFrame(() => this.#fly());
  }
}
