// The picture, and all that the page says about it.

import { byId, element, rounded } from "./dom.js";

const NOTICEABLE_GAIN = 1.05;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function showPicture(bitmap) {
  const canvas = byId("picture");
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height)
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0);
  bitmap.close();
}

export function showToast(text) {
  write("toast", text);
  byId("toast").animate({ opacity: [1, 1, 0], offset: [0, 0.85, 1] }, 1500 + 30 * text.length);
}

export function showFocusRing(event) {
  const stage = byId("stage").getBoundingClientRect();
  const ring = byId("focus-ring");
  ring.style.left = `${event.clientX - stage.left}px`;
  ring.style.top = `${event.clientY - stage.top}px`;
  ring.animate({ opacity: [1, 1, 0], scale: [1.4, 1, 1] }, 700);
}

// ---- Errors and warnings ----

const boxes = new Map(); // By their text. One that is dismissed stays away while its cause lasts.

export function showMessages(errors, warnings) {
  const wanted = [...new Set([...errors, ...warnings])];
  for (const [text, box] of boxes) {
    if (wanted.includes(text)) continue;
    box.remove();
    boxes.delete(text);
  }
  for (const text of wanted.filter((each) => !boxes.has(each))) {
    const isError = errors.includes(text);
    const close = element("button", { ariaLabel: "Dismiss" }, "×");
    const className = isError ? "message error" : "message";
    const box = element("div", { className }, element("span", {}, text), close);
    close.onclick = () => box.remove();
    boxes.set(text, box);
    if (isError) byId("messages").prepend(box);
    else byId("messages").append(box);
  }
}

// ---- Figures ----

let timed = null; // The last full-size frame.
let baseline = null; // The last full-size frame before a technique changed.

// Compares frame times from here on with the present one. Without a label, it stops comparing.
export function compareFromNow(label) {
  baseline = label && timed && { label, ...timed };
  timed = null;
}

function showComparison() {
  byId("comparison").hidden = !baseline || !timed;
  if (!baseline || !timed) return;
  const gain = baseline.seconds / timed.seconds;
  const factor = Math.max(gain, 1 / gain);
  const way = factor < NOTICEABLE_GAIN ? "" : gain > 1 ? "faster" : "slower";
  write("compared", baseline.label);
  write("gain", way ? `${rounded(factor)}× ${way}` : "Much the same speed");
  byId("gain").className = way;
}

function describeState({ frame, version, isPaused, isStuck }) {
  if (isStuck) return "Stopped";
  if (!frame) return "Loading";
  if (frame.isPreview) return "Preview";
  if (frame.version < version) return "Updating";
  if (frame.isFinished) return "Finished";
  return isPaused ? "Paused" : "Refining";
}

function describeScene({ scene, device }) {
  const counted = (count, noun) =>
    count && `${compact.format(count)} ${noun}${count > 1 ? "s" : ""}`;
  const processor = device.id === "cpu" ? `CPU, ${device.description}` : device.description;
  const kinds = ["triangle", "point", "line", "shape"];
  const parts = [...kinds.map((kind) => counted(scene[`${kind}s`], kind)), processor];
  return parts.filter(Boolean).join(" · ");
}

export function showStatus(status) {
  const { frame, values } = status;
  const state = describeState(status);
  const [width, height] = values["--resolution"].split("x");
  document.title = `${status.scene.name} · Heliograph`;
  document.body.style.setProperty("--aspect", width / height);
  document.body.classList.toggle("finished", state === "Finished");
  write("name", status.scene.name);
  write("facts", describeScene(status));
  write("pause", status.isPaused ? "Resume" : "Pause");
  write("state", state);
  if (!frame) return;

  const isSampled = frame.samples > 0; // A pass is not.
  const isCurrent = !frame.isPreview && frame.version === status.version;
  const milliseconds = 1000 * frame.seconds;
  const time = milliseconds < 1000 ? `${rounded(milliseconds)} ms` : `${rounded(frame.seconds)} s`;
  const share = frame.isFinished ? 1 : frame.samples / values["--spp"];
  write("size", `${frame.width} × ${frame.height}`);
  write("samples", isSampled ? `${frame.samples} / ${values["--spp"]}` : "–");
  write("rays", isSampled ? compact.format(frame.raysASecond) : "–");
  write("frame-time", isSampled ? time : "–");
  byId("progress-bar").style.width = `${isCurrent ? 100 * share : 0}%`;
  if (isCurrent && isSampled && frame.version !== baseline?.version) timed = frame;
  showComparison();
}

export function showEnd(state) {
  write("state", state);
  document.body.classList.remove("finished");
}
