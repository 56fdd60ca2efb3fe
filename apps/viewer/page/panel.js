// What the panel holds. Choices and help come from the viewer's option tables, as does the whole
// list of techniques.

import { color, field, menu, slider, toggle } from "./controls.js";
import { byId, element } from "./dom.js";

const SPELLINGS = {
  aabb: "Boxes",
  accel: "Acceleration",
  aces: "ACES",
  agx: "AgX",
  antialias: "Antialiasing",
  avx2: "AVX2",
  avx512: "AVX-512",
  bvh: "BVH",
  "first-bounce-cache": "First-bounce cache",
  id: "Object ID",
  isa: "Instruction set",
  lobe: "Lobe model",
};
const DENOISERS = [
  ["off", "None"],
  ["on", "Default"],
  ["builtin", "Built-in"],
  ["oidn", "OIDN"],
];
const SIZES = ["640x360", "1280x720", "1920x1080", "2560x1440", "1024x1024"];

export const title = (word) =>
  SPELLINGS[word] ?? word[0].toUpperCase() + word.slice(1).replaceAll("-", " ");

const titled = (words) => words.map((word) => [word, title(word)]);
const isColor = (value) => value.includes(",");

function sizes(_, current) {
  const stage = byId("stage");
  const fitting = `${stage.clientWidth}x${stage.clientHeight}`;
  const named = (size) => [size, size.replace("x", " × ")];
  const fit = fitting === current ? [] : [[fitting, "Fill the window"]];
  return [...[...new Set([...SIZES, current])].map(named), ...fit];
}

let lastColor = "1,1,1";

function environments(status, current) {
  if (isColor(current)) lastColor = current;
  const file = status.environmentFile ? [["file", status.environmentFile]] : [];
  return [...file, ...titled(["studio", "none"]), [lastColor, "Colour"]];
}

// A name that is missing, or used twice, cannot choose a camera; its index can.
function cameras({ scene }) {
  const isUnique = (name) => scene.cameras.indexOf(name) === scene.cameras.lastIndexOf(name);
  return scene.cameras.map((name, i) => [
    name && isUnique(name) ? name : String(i),
    name || `Camera ${i}`,
  ]);
}

// Each row has an option's name, a label, a kind of control and what that kind needs. `value` reads
// it from elsewhere than the option, and `when` says whether the row applies.
function describeSections(options) {
  const listed = (name) => ({ kind: menu, choices: () => titled(options[name].choices) });
  const sliding = (range, more) => ({ kind: slider, range, ...more });
  const technique = (name) => {
    const { choices } = options[name];
    if (!choices) return { kind: field };
    return choices.join() === "on,off" ? { kind: toggle } : listed(name);
  };
  const isPerspective = ({ camera }) => camera.fov > 0;

  return {
    Finish: [
      ["--exposure", "Exposure", sliding(() => [-10, 10], { step: 0.1 })],
      ["--tonemap", "Tone mapper", listed("--tonemap")],
      ["--denoise", "Denoiser", { kind: menu, choices: () => DENOISERS }],
      ["--passes", "Pass", {
        kind: menu,
        choices: () => [[false, "Picture"], ...titled(options["--passes"].choices)],
      }],
    ],
    World: [
      ["--up-axis", "Up axis", listed("--up-axis")],
      ["--env", "Environment", { kind: menu, choices: environments }],
      ["--env", "Colour", {
        kind: color,
        id: "env-color",
        when: ({ values }) => isColor(values["--env"]),
      }],
      ["--env-rotation", "Rotation", sliding(() => [-180, 180], { step: 1 })],
      ["--env-strength", "Strength", sliding(() => [0, 8], { curve: 3 })],
      ["--ground", "Ground", { kind: toggle }],
    ],
    Camera: [
      ["--camera", "Camera", {
        kind: menu,
        choices: cameras,
        value: (status) => status.values["--camera"] ?? cameras(status)[0][0],
        when: ({ scene }) => scene.cameras.length > 1,
      }],
      ["--fov", "Field of view", sliding(() => [5, 125], {
        step: 0.5,
        value: ({ camera }) => camera.fov,
        when: isPerspective,
      })],
      ["--ortho-height", "View height", sliding(
        ({ camera }) => [0.01 * camera.pivotDistance, 4 * camera.pivotDistance],
        {
          curve: 3,
          value: ({ camera }) => camera.orthographicHeight,
          when: (status) => !isPerspective(status),
        },
      )],
      ["--aperture", "Aperture", sliding(({ camera }) => [0, 0.1 * camera.pivotDistance], {
        curve: 2,
        value: ({ camera }) => camera.aperture,
      })],
      ["--focus-distance", "Focus", sliding(
        ({ camera }) => [0.05 * camera.pivotDistance, 4 * camera.pivotDistance],
        { curve: 2, value: ({ camera }) => camera.focusDistance },
      )],
      ["--time", "Time", sliding(({ scene }) => [0, scene.duration], {
        isSlow: true,
        when: ({ scene }) => scene.duration > 0,
      })],
    ],
    Render: [
      ["--resolution", "Resolution", { kind: menu, choices: sizes }],
      ["--spp", "Samples", sliding(() => [1, 8192], { step: 1, curve: 4, isSlow: true })],
      ["--max-bounces", "Bounces", sliding(() => [0, 64], { step: 1, curve: 2, isSlow: true })],
      ["--integrator", "Integrator", listed("--integrator")],
      ["--radiance-cache", "Radiance cache", { kind: toggle }],
    ],
    Techniques: Object.keys(options)
      .filter((name) => options[name].isKey)
      .map((name) => [name, title(name), technique(name)]),
  };
}

// Builds the panel, and returns a function that makes it show a status. `keys` gives the key of
// each option that has one.
export function buildPanel(options, keys, set) {
  const updates = [];
  const buildRow = ([name, label, description]) => {
    const ownValue = (status) => status.values[name] ?? false;
    const { kind, when = () => true, value = ownValue } = description;
    const { elements, show } = kind(description, (text) => set(name, text));
    const id = (elements[0].id = `set-${description.id ?? name.replace(/^--/, "")}`);
    for (const other of elements.slice(1)) other.ariaLabel = label;
    const badge = keys[name] ? [element("kbd", {}, keys[name])] : [];
    const spelling = options[name].isKey ? `--set ${name}` : name;
    const row = element(
      "div",
      { className: "row", title: `${spelling}\n${options[name].help}` },
      element("label", { htmlFor: id }, label, ...badge),
      ...elements.toReversed(),
    );
    updates.push((status) => {
      row.hidden = !when(status);
      if (!row.hidden) show(value(status), status);
    });
    return row;
  };
  for (const [heading, rows] of Object.entries(describeSections(options)))
    byId("controls").append(
      element("details", { open: true }, element("summary", {}, heading), ...rows.map(buildRow)),
    );
  return (status) => updates.forEach((update) => update(status));
}
