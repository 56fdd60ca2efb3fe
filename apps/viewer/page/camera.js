// A turntable camera. Every move is in proportion to the distance to its pivot, so that scenes of
// any scale handle alike.

const add = (a, b) => a.map((value, i) => value + b[i]);
const scale = (a, factor) => a.map((value) => value * factor);
const subtract = (a, b) => add(a, scale(b, -1));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const length = (a) => Math.hypot(...a);
const unit = (a) => scale(a, 1 / length(a));
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const DEGREE = Math.PI / 180;
const STEEPEST = 89.5 * DEGREE;
const ZOOM_RANGE = 1e4; // The largest factor, in or out, from the scene's own view.
// For each value of --up-axis: the scene's up, front and right.
const AXES = {
  x: [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
  y: [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
  z: [[0, 0, 1], [0, -1, 0], [1, 0, 0]],
};

// Rodrigues's formula.
function rotate(vector, axis, angle) {
  const along = scale(axis, dot(axis, vector));
  const across = scale(subtract(vector, along), Math.cos(angle));
  return add(add(along, across), scale(cross(axis, vector), Math.sin(angle)));
}

// A file's camera that looks down often has an up that is tilted with it. Unless it is rolled too,
// the world's own axis gives the same picture, and keeps the horizon level in an orbit.
function uprightAxis(forward, up, axes) {
  const rise = dot(forward, axes[0]);
  if (length(cross(forward, up)) < 1e-9) // The renderer replaces a parallel up in this way too.
    up = Math.abs(rise) > 0.9 ? scale(axes[1], rise) : axes[0];
  if (up.some((value) => Math.abs(value) > 1 - 1e-9)) return up;
  const right = unit(cross(forward, up));
  const top = cross(right, forward);
  const isLevel = (axis) => Math.abs(dot(axis, right)) < 1e-4 && Math.abs(dot(axis, top)) > 0.02;
  const axis = axes.find(isLevel);
  return axis ? scale(axis, Math.sign(dot(axis, top))) : up;
}

export class Camera {
  #eye;
  #forward;
  #up;
  #distance;
  #homeHeight;
  #lens; // The viewer's last report of the camera, with the page's changes since.
  #lensEdits = {};

  get isReady() {
    return Boolean(this.#lens);
  }

  adopt(viewpoint, upAxis) {
    this.#eye = viewpoint.eye;
    this.#forward = unit(subtract(viewpoint.lookAt, viewpoint.eye));
    this.#up = uprightAxis(this.#forward, unit(viewpoint.up), AXES[upAxis] ?? AXES.y);
    this.#distance = viewpoint.pivotDistance;
    this.#lens = { ...viewpoint };
    this.#homeHeight ??= this.#viewHeight;
  }

  // Turns about the pivot, by angles in radians.
  orbit(rightward, downward) {
    const pivot = this.#pivot;
    this.turn(rightward, downward);
    this.#eye = subtract(pivot, scale(this.#forward, this.#distance));
  }

  // Turns about the eye.
  turn(rightward, downward) {
    const pitch = Math.asin(clamp(dot(this.#forward, this.#up), -1, 1));
    const tilt = clamp(pitch - downward, -STEEPEST, STEEPEST) - pitch;
    this.#forward = unit(rotate(rotate(this.#forward, this.#right, tilt), this.#up, -rightward));
  }

  // Drags what is at the pivot's depth, by shares of the picture's height.
  pan(rightward, downward) {
    const top = cross(this.#right, this.#forward);
    const shift = add(scale(this.#right, -rightward), scale(top, downward));
    this.#eye = add(this.#eye, scale(shift, this.#viewHeight));
  }

  // Multiplies the height of the view at the pivot. What was in focus stays so.
  zoom(factor) {
    const height = this.#viewHeight;
    const least = Math.min(this.#homeHeight / ZOOM_RANGE, height);
    const most = Math.max(this.#homeHeight * ZOOM_RANGE, height);
    const wanted = clamp(height * factor, least, most);
    if (!this.#isOrthographic) return this.#moveTo((this.#distance * wanted) / height);
    this.#lens.orthographicHeight = wanted;
    this.#lensEdits["--ortho-height"] = String(Number(wanted.toPrecision(6)));
  }

  // Moves the eye and the pivot together, by shares of their distance. An orthographic view looks
  // the same from any distance, so it moves by shares of its height, and zooms instead of nearing.
  fly(rightward, upward, ahead) {
    const across = add(scale(this.#right, rightward), scale(this.#up, upward));
    if (this.#isOrthographic) {
      this.#eye = add(this.#eye, scale(across, this.#viewHeight));
      if (ahead !== 0) this.zoom(Math.exp(-ahead));
    } else {
      this.#eye = add(this.#eye, scale(add(across, scale(this.#forward, ahead)), this.#distance));
    }
  }

  // The options that put the renderer's camera here. `hasFocus` is whether one has been chosen.
  takeEdits(hasFocus) {
    const size = Math.min(this.#distance, this.#viewHeight);
    const decimals = clamp(6 - Math.floor(Math.log10(size)), 0, 100);
    const spell = (vector, places) => vector.map((x) => Number(x.toFixed(places))).join(",");
    const edits = {
      "--eye": spell(this.#eye, decimals),
      "--look-at": spell(this.#pivot, decimals),
      "--up": spell(this.#up, 6),
      ...this.#lensEdits,
    };
    // Left alone, the focus would jump to the pivot.
    if (hasFocus || this.#lens.aperture > 0)
      edits["--focus-distance"] = this.#lens.focusDistance.toPrecision(6);
    this.#lensEdits = {};
    return edits;
  }

  get #isOrthographic() {
    return this.#lens.orthographicHeight > 0;
  }

  get #pivot() {
    return add(this.#eye, scale(this.#forward, this.#distance));
  }

  get #right() {
    return unit(cross(this.#forward, this.#up));
  }

  // In scene units, at the pivot.
  get #viewHeight() {
    if (this.#isOrthographic) return this.#lens.orthographicHeight;
    return 2 * this.#distance * Math.tan(0.5 * this.#lens.fov * DEGREE);
  }

  #moveTo(distance) {
    const retreat = distance - this.#distance;
    this.#eye = subtract(this.#eye, scale(this.#forward, retreat));
    this.#lens.focusDistance = Math.max(this.#lens.focusDistance + retreat, 0.01 * distance);
    this.#distance = distance;
  }
}
