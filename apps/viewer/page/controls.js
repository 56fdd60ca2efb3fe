// The kinds of control in the panel. Each takes its description and a function that sets its
// option, and gives its elements and a function that shows the option's value.

import { element, rounded } from "./dom.js";

// `choices` gives pairs of a value and its label. False is the option left out.
export function menu({ choices }, set) {
  const select = element("select");
  let shown = [];
  select.onchange = () => set(shown[select.selectedIndex][0]);
  // Hands the keys back to the picture, unless the keyboard is in use here.
  select.onpointerdown = () =>
    select.addEventListener("change", () => select.blur(), { once: true });
  const show = (value, status) => {
    const wanted = choices(status, value);
    if (!wanted.some(([choice]) => choice === value)) wanted.push([value, value]);
    if (JSON.stringify(wanted) !== JSON.stringify(shown))
      select.replaceChildren(...wanted.map(([choice, label]) => new Option(label, choice)));
    shown = wanted;
    const index = shown.findIndex(([choice]) => choice === value);
    if (select.selectedIndex !== index) select.selectedIndex = index;
  };
  return { elements: [select], show };
}

export function toggle(_, set) {
  const box = element("input", { type: "checkbox", role: "switch" });
  box.onchange = () => set(box.checked ? "on" : "off");
  return { elements: [box], show: (value) => (box.checked = value === "on") };
}

// What is typed goes to the viewer as it is, to be judged by the command line's parser.
export function field({ spell = String }, set) {
  const input = element("input", { type: "text", spellcheck: false, autocomplete: "off" });
  let isEdited = false;
  input.oninput = () => (isEdited = true);
  input.onblur = () => (isEdited = false);
  input.onchange = () => set(input.value.trim());
  input.addEventListener("keydown", (event) => event.key === "Enter" && input.blur());
  const show = (value) => {
    if (!isEdited && input.value !== spell(value)) input.value = spell(value);
  };
  return { elements: [input], show };
}

// `range` gives the ends of its travel, which do not limit what can be typed beside it. A `curve`
// over 1 gives more of that travel to small values. A slow one sets its option only when let go.
export function slider({ range, step, curve = 1, isSlow = false }, set) {
  const track = element("input", { type: "range", min: 0, max: 1, step: 0.005 });
  const spell = (value) => (step >= 1 ? String(Number(value)) : rounded(Number(value)));
  const typed = field({ spell }, set);
  let [low, high] = [0, 1];
  const position = () => {
    const value = low + (high - low) * track.valueAsNumber ** curve;
    return spell(step ? Math.round(value / step) * step : value);
  };
  track.addEventListener("input", () => typed.show(position()));
  track.addEventListener(isSlow ? "change" : "input", () => set(position()));
  const show = (value, status) => {
    if (track.matches(":active")) return;
    [low, high] = range(status);
    typed.show(value);
    if (position() !== spell(value))
      track.value = Math.max((value - low) / (high - low), 0) ** (1 / curve);
  };
  return { elements: [...typed.elements, track], show };
}

// The option is linear, and the picker's colour is close enough to a power of 2.2.
export function color(_, set) {
  const picker = element("input", { type: "color" });
  const decode = (pair) => rounded((parseInt(pair, 16) / 255) ** 2.2);
  const encode = (linear) => Math.round(255 * Math.min(linear, 1) ** (1 / 2.2));
  picker.onchange = () => set(picker.value.slice(1).match(/../g).map(decode).join(","));
  let shown;
  const show = (value) => {
    const pairs = value.split(",").map((linear) => encode(linear).toString(16).padStart(2, "0"));
    if (value !== shown) picker.value = `#${pairs.join("")}`;
    shown = value;
  };
  return { elements: [picker], show };
}
