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
const ZOOM_RANGE = 1e4; // Either way from the scene's own view.
const AXES = [[0, 1, 0], [0, 0, 1], [1, 0, 0]];

// Rodrigues's formula.
function rotate(vector, axis, angle) {
  const along = scale(axis, dot(axis, vector));
  const across = scale(subtract(vector, along), Math.cos(angle));
  return add(add(along, across), scale(cross(axis, vector), Math.sin(angle)));
}

// A file's camera that looks down often has an up that is tilted with it. Unless it is rolled too,
// the world's own axis gives the same picture, and keeps the horizon level in an orbit.
function uprightAxis(forward, up) {
  if (length(cross(forward, up)) < 1e-9) // The renderer's own stand-in for such an up.
    up = Math.abs(forward[1]) > 0.9 ? [0, 0, forward[1]] : AXES[0];
  if (up.some((value) => Math.abs(value) > 1 - 1e-9)) return up;
  const right = unit(cross(forward, up));
  const top = cross(right, forward);
  const isLevel = (axis) => Math.abs(dot(axis, right)) < 1e-4 && Math.abs(dot(axis, top)) > 0.02;
  const axis = AXES.find(isLevel);
  return axis ? scale(axis, Math.sign(dot(axis, top))) : up;
}

export class Camera {
  #eye;
  #forward;
  #up;
  #distance;
  #homeDistance;
  #lens; // As the viewer last told of it, with the page's changes since.
  #lensEdits = {};

  get isReady() {
    return Boolean(this.#lens);
  }

  get isOrthographic() {
    return this.#lens.fov === 0;
  }

  adopt(viewpoint) {
    this.#eye = viewpoint.eye;
    this.#forward = unit(subtract(viewpoint.lookAt, viewpoint.eye));
    this.#up = uprightAxis(this.#forward, unit(viewpoint.up));
    this.#distance = viewpoint.pivotDistance;
    this.#homeDistance ??= this.#distance;
    this.#lens = { ...viewpoint };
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

  // Multiplies the distance to the pivot. What was in focus stays so.
  zoom(factor) {
    if (this.isOrthographic) this.#becomePerspective();
    const home = this.#homeDistance;
    const nearest = Math.min(home / ZOOM_RANGE, this.#distance);
    const furthest = Math.max(home * ZOOM_RANGE, this.#distance);
    this.#moveTo(clamp(this.#distance * factor, nearest, furthest));
  }

  // Moves the eye and the pivot together, by shares of their distance.
  fly(rightward, upward, ahead) {
    if (this.isOrthographic && ahead !== 0) this.#becomePerspective();
    const level = add(scale(this.#right, rightward), scale(this.#forward, ahead));
    this.#eye = add(this.#eye, scale(add(level, scale(this.#up, upward)), this.#distance));
  }

  // The options that put the renderer's camera here.
  takeEdits() {
    const decimals = clamp(6 - Math.floor(Math.log10(this.#distance)), 0, 100);
    const spell = (vector, places) => vector.map((x) => Number(x.toFixed(places))).join(",");
    const edits = {
      "--eye": spell(this.#eye, decimals),
      "--look-at": spell(this.#pivot, decimals),
      "--up": spell(this.#up, 6),
      ...this.#lensEdits,
    };
    // Left alone, the focus would jump to the pivot.
    if (this.#lens.aperture > 0)
      edits["--focus-distance"] = this.#lens.focusDistance.toPrecision(6);
    this.#lensEdits = {};
    return edits;
  }

  get #pivot() {
    return add(this.#eye, scale(this.#forward, this.#distance));
  }

  get #right() {
    return unit(cross(this.#forward, this.#up));
  }

  // In scene units, at the pivot.
  get #viewHeight() {
    if (this.isOrthographic) return this.#lens.orthographicHeight || this.#distance;
    return 2 * this.#distance * Math.tan(0.5 * this.#lens.fov * DEGREE);
  }

  #moveTo(distance) {
    const retreat = distance - this.#distance;
    this.#eye = subtract(this.#eye, scale(this.#forward, retreat));
    this.#lens.focusDistance = Math.max(this.#lens.focusDistance + retreat, 0.01 * distance);
    this.#distance = distance;
  }

  // No option sets an orthographic view's size, so zooming takes a long lens that frames the same.
  #becomePerspective() {
    const height = this.#viewHeight;
    const matching = (2 * Math.atan((0.5 * height) / this.#distance)) / DEGREE;
    this.#lens.fov = Number(clamp(matching, 1, 15).toPrecision(3));
    this.#lensEdits["--fov"] = String(this.#lens.fov);
    this.#moveTo((0.5 * height) / Math.tan(0.5 * this.#lens.fov * DEGREE));
  }
}
