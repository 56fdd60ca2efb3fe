// Names come from anywhere, so they reach the page only as text, and addresses only encoded.
"use strict";

const CARDS_A_PAGE = 96;
const MOST_VIEWS = 300; // Shown for one asset.
const MOST_THUMBNAIL_FILES = 128; // Kept in memory.
const ESCAPED_BYTE = /%(25|[89A-F][0-9A-F])/; // As status.jsonl writes what is not UTF-8.

const find = (id) => document.getElementById(id);
const assets = JSON.parse(find("data").textContent);
const dataset = assets.shift();
find("data").remove();
assets.sort((a, b) => (a.name < b.name ? -1 : 1));

const isFinished = (asset) => asset.status === "done" || asset.status === "skipped";
const hasFlaw = (flaw) => (asset) => asset.flaws?.includes(flaw);
const FILTERS = {
  all: () => true,
  finished: isFinished,
  failed: (asset) => asset.status === "failed",
  black: hasFlaw("black"),
  empty: hasFlaw("empty"),
  untextured: hasFlaw("untextured"),
  warned: (asset) => asset.warnings?.length > 0,
  unsupported: (asset) => asset.status === "unsupported",
  picked: (asset) => picked.has(asset),
};

const picked = new Set();
let filter = "all";
let found = assets; // By the search.
let matches = assets; // By the filter too.
let page = 0;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const spell = (count) => count.toLocaleString("en");

// Applies one function to the text of a name, and another to its escaped bytes' digits.
function mapName(name, ofText, ofByte) {
  return name.split(ESCAPED_BYTE).map((part, index) => (index % 2 ? ofByte(part) : ofText(part)));
}

// ---- Pictures ----------------------------------------------------------------------------------

function pictureAddresses(asset, most) {
  const encode = (text) => text.split("/").map(encodeURIComponent).join("/");
  const folder = mapName(asset.name, encode, (digits) => `%${digits}`).join("");
  const count = asset.views ?? dataset.views;
  const [first, last] = dataset.frames ?? [0, 0];
  const cameras = count / (last - first + 1);
  const pad = (number, digits) => String(number).padStart(digits, "0");
  return Array.from({ length: Math.min(count, most) }, (_, view) => {
    const frame = dataset.frames ? `.${pad(first + Math.floor(view / cameras), 4)}` : "";
    return `./${folder}/${pad(view % cameras, 3)}${frame}.png`;
  });
}

// A file of thumbnails is a script that calls this for each of its assets.
function thumbnails(name, ...pictures) {
  const addresses = pictures.map((picture) => `data:image/jpeg;base64,${picture}`);
  document.currentScript.pictures.set(name, addresses);
}

const thumbnailFiles = new Map();

async function loadThumbnails(asset, ending) {
  const src = `./${dataset.thumbnails}/${encodeURIComponent(asset.thumbnails)}${ending}`;
  if (!thumbnailFiles.has(src)) {
    if (thumbnailFiles.size === MOST_THUMBNAIL_FILES) {
      thumbnailFiles.delete(thumbnailFiles.keys().next().value);
    }
    const script = make("script", { src, pictures: new Map() });
    const loading = new Promise((resolve) => (script.onload = script.onerror = resolve));
    thumbnailFiles.set(src, loading.then(() => (script.remove(), script.pictures)));
    document.head.append(script);
  }
  return (await thumbnailFiles.get(src)).get(asset.name) ?? [];
}

async function firstPicture(asset) {
  return (dataset.thumbnails ? await loadThumbnails(asset, ".js") : pictureAddresses(asset, 1))[0];
}

async function allPictures(asset) {
  if (!dataset.thumbnails) return pictureAddresses(asset, MOST_VIEWS);
  const lists = await Promise.all([".js", ".more.js"].map((end) => loadThumbnails(asset, end)));
  return lists.flat();
}

function showPicture(frame, src, alt) {
  const showNone = () => frame.replaceChildren("no picture");
  if (src) frame.replaceChildren(make("img", { loading: "lazy", src, alt, onerror: showNone }));
  else showNone();
  return frame;
}

// ---- One asset ---------------------------------------------------------------------------------

// Messages start with the input, which would leave a card no room for the cause.
function withoutInput(asset, message) {
  const start = `${asset.input}: `;
  return message.startsWith(start) ? message.slice(start.length) : message;
}

async function showDetails(asset) {
  const facts = {
    Input: asset.input,
    Status: asset.status,
    Reason: asset.reason,
    Flaws: asset.flaws?.join(", "),
    Warnings: asset.warnings?.join("\n"),
  };
  const rows = Object.entries(facts).filter(([, value]) => value);
  find("details-name").textContent = asset.name;
  find("facts").replaceChildren(
    ...rows.flatMap(([key, value]) => [make("dt", {}, key), make("dd", {}, value)]),
  );
  find("views").replaceChildren();
  find("details").showModal();
  const addresses = isFinished(asset) ? await allPictures(asset) : [];
  if (find("details-name").textContent !== asset.name) return;
  const link = (href) => (dataset.thumbnails ? {} : { href, target: "_blank" });
  const frames = addresses.map((address) =>
    showPicture(make("a", { className: "picture", ...link(address) }), address, "A view"),
  );
  find("views").replaceChildren(...frames);
}

function makeCard(asset) {
  const frame = make("button", { className: "picture", onclick: () => showDetails(asset) });
  if (isFinished(asset)) firstPicture(asset).then((src) => showPicture(frame, src, asset.name));
  else frame.append(asset.status);
  const box = make("input", { type: "checkbox", checked: picked.has(asset) });
  box.onchange = () => {
    if (box.checked) picked.add(asset);
    else picked.delete(asset);
    showCounts();
  };
  const label = make("label", { title: asset.name }, box, make("span", { className: "name" }, asset.name));
  const card = make("div", { className: isFinished(asset) ? "card" : "card failed" }, frame, label);
  const notes = { flaws: asset.flaws?.join(", "), reason: asset.reason, note: asset.warnings?.[0] };
  for (const [className, text] of Object.entries(notes)) {
    if (text) card.append(make("p", { className, title: text }, withoutInput(asset, text)));
  }
  return card;
}

// ---- The sheet ---------------------------------------------------------------------------------

function showCounts() {
  for (const [name, test] of Object.entries(FILTERS)) {
    const count = found.reduce((sum, asset) => (test(asset) ? sum + 1 : sum), 0);
    const button = find(`filter-${name}`);
    button.textContent = `${name[0].toUpperCase()}${name.slice(1)} ${spell(count)}`;
    button.setAttribute("aria-pressed", name === filter);
  }
  find("pick-all").textContent = `Pick all ${spell(matches.length)}`;
  find("picked").textContent = `${spell(picked.size)} picked`;
  for (const id of ["pick-none", "copy", "save"]) find(id).disabled = picked.size === 0;
}

function showPage(number) {
  const pages = Math.max(1, Math.ceil(matches.length / CARDS_A_PAGE));
  page = Math.min(Math.max(number, 0), pages - 1);
  Object.assign(find("page"), { value: page + 1, max: pages });
  find("pages").textContent = spell(pages);
  find("previous").disabled = page === 0;
  find("next").disabled = page === pages - 1;
  const cards = matches.slice(page * CARDS_A_PAGE, (page + 1) * CARDS_A_PAGE).map(makeCard);
  find("cards").replaceChildren(...(cards.length ? cards : ["No asset matches."]));
  scrollTo(0, 0);
}

function select(number) {
  const text = find("search").value.trim().toLowerCase();
  found = text ? assets.filter((asset) => asset.name.toLowerCase().includes(text)) : assets;
  matches = found.filter(FILTERS[filter]);
  showCounts();
  showPage(number);
}

// ---- The list of those picked ------------------------------------------------------------------

// One that has a line break is quoted as JSON. In a list of inputs, "#" would start a comment.
function listPicked() {
  const field = find("field").value;
  const toLine = ({ [field]: text }) => {
    if (/[\r\n]/.test(text)) return `${JSON.stringify(text)}\n`;
    return field === "input" && text.startsWith("#") ? `./${text}\n` : `${text}\n`;
  };
  return assets.filter(FILTERS.picked).map(toLine).join("");
}

// A page may use navigator.clipboard only if it comes from a secure address.
function copyPicked() {
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", listPicked());
    event.preventDefault();
  };
  if (document.execCommand("copy")) find("picked").textContent = `${spell(picked.size)} copied`;
  document.oncopy = null;
}

// The file gets each name's own bytes, so that --list can read it.
function savePicked() {
  const parts = mapName(listPicked(), String, (digits) => Uint8Array.of(parseInt(digits, 16)));
  const href = URL.createObjectURL(new Blob(parts, { type: "text/plain" }));
  make("a", { href, download: `${find("field").value}s.txt` }).click();
}

// ---- Starting ----------------------------------------------------------------------------------

function showHeading() {
  const { settings, assets: totals } = dataset.manifest;
  const parts = [`${settings.views} views at ${settings.resolution}`];
  if (!totals) parts.push("a run has begun and not ended");
  else if (totals.unfinished) parts.push(`${spell(totals.unfinished)} more are unfinished`);
  find("summary").textContent = `${spell(assets.length)} assets, ${parts.join("; ")}`;
}

for (const name of Object.keys(FILTERS)) {
  const onclick = () => {
    filter = name;
    select(0);
  };
  find("filters").append(make("button", { id: `filter-${name}`, onclick }));
}
find("search").oninput = () => select(0);
find("previous").onclick = () => showPage(page - 1);
find("next").onclick = () => showPage(page + 1);
find("page").onchange = () => showPage(Math.floor(find("page").value) - 1);
find("pick-all").onclick = () => {
  for (const asset of matches) picked.add(asset);
  select(page);
};
find("pick-none").onclick = () => {
  picked.clear();
  select(page);
};
find("copy").onclick = copyPicked;
find("save").onclick = savePicked;
document.onkeydown = (event) => {
  const button = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  const isBusy = find("details").open || event.target.matches("#search, #page, select");
  if (button && !isBusy && !event.altKey) find(button).click();
};
showHeading();
select(0);
