// Joins the parts of the page.

import { Camera } from "./camera.js";
import { Editor, receiveFrames, request } from "./connection.js";
import * as display from "./display.js";
import { byId, element, rounded } from "./dom.js";
import { Navigation, isForOthers } from "./navigation.js";
import { buildPanel, title } from "./panel.js";

const CAMERA_OPTIONS = [
  "--eye",
  "--look-at",
  "--up",
  "--fov",
  "--ortho-height",
  "--aperture",
  "--focus-distance",
];

// Each switches an option between two values.
const SWITCHES = {
  N: ["antialias", "on", "off"],
  C: ["first-bounce-cache", "on", "off"],
  M: ["material-sort", "on", "off"],
  B: ["accel", "bvh", "none"],
};

const options = await (await request("options")).json();
const camera = new Camera();
let status = null; // The latest.
let values = {}; // Its values, with the page's edits since.
let refusal = null; // Of the last request.
let hasQuit = false;

const editor = new Editor((reason) => {
  refusal = reason;
  refresh();
});

// ---- Changing settings ----

const allCameraOptions = (edit) => Object.fromEntries(CAMERA_OPTIONS.map((name) => [name, edit]));
const cameraEdits = () => camera.takeEdits(values["--focus-distance"] > 0);

function send(edits) {
  document.body.dataset.settled = false;
  editor.send(edits);
}

function set(name, value) {
  const edits = { [name]: value };
  if (name === "--camera" || name === "--up-axis") Object.assign(edits, allCameraOptions(false));
  // An automatic camera would move to frame the scene anew.
  if (name === "--fov") Object.assign(edits, cameraEdits(), { [name]: value });
  if (name !== "--exposure" && name !== "--tonemap")
    display.compareFromNow(options[name].isKey && `${title(name)}: ${title(value || "none")}`);
  values[name] = value;
  send(edits);
}

function setByKey(name, value) {
  set(name, value);
  display.showToast(`${title(name)}: ${title(value)}`);
}

function steer(move) {
  if (!camera.isReady || hasQuit) return;
  move(camera);
  display.compareFromNow(null);
  send(cameraEdits());
}

// ---- Actions ----

// Makes an action that runs after the edits before it, and shows its failure on the page.
const action = (work) => async (event) => {
  try {
    await editor.flush();
    await work(event);
  } catch (error) {
    refusal = error.message;
    refresh();
  }
};

const focus = action(async (event) => {
  const box = byId("picture").getBoundingClientRect();
  const x = (event.clientX - box.left) / box.width;
  const y = (event.clientY - box.top) / box.height;
  if (Math.min(x, y) < 0 || Math.max(x, y) > 1) return;
  display.showFocusRing(event);
  await request("focus", { x, y });
});

const save = (extension) =>
  action(async () => {
    const parts = [status.scene.name.replace(/\.[^.]*$/, ""), values["--passes"] || "render"];
    const download = `${parts.join(".")}.${extension}`;
    display.showToast(`Saving ${download}`);
    const href = URL.createObjectURL(await (await request(`picture.${extension}`)).blob());
    element("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });

const copyCommand = action(async () => {
  const command = await (await request("command")).text();
  const isCopied = await navigator.clipboard.writeText(command).then(() => true, () => false);
  const pieces = command.split(/(?<= )(?=--)/); // So that lines break between options.
  byId("command").replaceChildren(...pieces.map((piece) => element("span", {}, piece)));
  byId("command-note").textContent = isCopied
    ? "Copied to the clipboard."
    : "The browser keeps its clipboard closed, so copy it from here.";
  byId("command-dialog").showModal();
});

function resetView() {
  display.compareFromNow(null);
  send({ "--camera": null, ...allCameraOptions(null) });
}

function showKeys() {
  byId("keys").parentElement.open = true;
  byId("keys").scrollIntoView({ behavior: "smooth" });
}

const togglePause = action(() => request("pause", { isPaused: !status.isPaused }));

const buttons = {
  pause: togglePause,
  reset: resetView,
  "save-png": save("png"),
  "save-exr": save("exr"),
  copy: copyCommand,
  quit: action(() => request("quit", {}).then(showQuit)),
  "close-dialog": () => byId("command-dialog").close(),
};
for (const [id, onclick] of Object.entries(buttons)) byId(id).onclick = onclick;

// ---- Keys ----

const lobes = options.lobe.choices;
const shortcuts = [
  ["R", "Reset the view", resetView],
  ["Space", "Pause or resume", togglePause],
  ["P", "Save as PNG", buttons["save-png"]],
  ["X", "Save as EXR", buttons["save-exr"]],
  ...Object.entries(SWITCHES).map(([key, [name, on, off]]) => [
    key,
    title(on === "on" ? name : on),
    () => setByKey(name, values[name] === on ? off : on),
  ]),
  ...lobes.map((lobe, i) => [`${i + 1}`, `${title(lobe)} lobe`, () => setByKey("lobe", lobe)]),
  ["?", "Show these keys", showKeys],
];
for (const [key, meaning] of shortcuts)
  byId("keys").append(element("dt", {}, element("kbd", {}, key)), element("dd", {}, meaning));

addEventListener("keydown", (event) => {
  const pressed = event.key === " " ? "Space" : event.key.toUpperCase();
  // Space belongs to a button or a checkbox that has the keyboard's focus.
  const isTaken = pressed === "Space" && event.target.matches?.("button, summary, [type=checkbox]");
  const shortcut = shortcuts.find(([key]) => key === pressed);
  if (!shortcut || !status || hasQuit || event.repeat || isTaken || isForOthers(event)) return;
  event.preventDefault();
  shortcut[2]();
});
addEventListener("click", (event) => {
  if (event.detail > 0) event.target.closest("button, summary, [type=checkbox]")?.blur();
});

// ---- Showing the viewer's state ----

const keyOf = Object.fromEntries(Object.entries(SWITCHES).map(([key, [name]]) => [name, key]));
const showPanel = buildPanel(options, { ...keyOf, lobe: `1–${lobes.length}` }, set);
const navigation = new Navigation(byId("stage"), byId("picture"), steer, focus);

function refresh() {
  if (!status || hasQuit) return;
  document.body.classList.remove("offline");
  display.showStatus(status);
  const errors = [refusal, status.settingError, status.sceneError].filter(Boolean);
  const warnings = [...status.warnings, status.scene.warnings.join("\n")].filter(Boolean);
  display.showMessages(errors, warnings);
  const isCurrent = editor.isKnownTo(status) && status.camera.version > 0;
  document.body.dataset.settled = isCurrent && status.isSettled;
  if (!isCurrent) return;
  values = { ...status.values };
  showPanel(status);
  if (!navigation.isActive || !camera.isReady) camera.adopt(status.camera, values["--up-axis"]);
}

function announceFocus({ focus: { depth }, camera: { aperture } }) {
  const advice = aperture > 0 ? "" : ". Open the aperture to see it.";
  if (depth > 0) display.showToast(`Focused at ${rounded(depth)}${advice}`);
  else display.showToast("Nothing there to focus on");
}

function showOffline(state, message) {
  document.body.classList.add("offline");
  display.showEnd(state);
  display.showMessages([], [message]);
}

function showQuit() {
  hasQuit = true;
  showOffline("Closed", "The viewer has quit. You can close this page.");
}

receiveFrames(
  (latest, bitmap) => {
    if (bitmap) display.showPicture(bitmap);
    if (status && latest.focus.count > status.focus.count) announceFocus(latest);
    status = latest;
    refresh();
    if (status.isStopping) showQuit();
  },
  () => hasQuit || showOffline("Offline", "The viewer cannot be reached. Trying again…"),
);
