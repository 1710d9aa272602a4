// The sheet, and the parts that the page is drawn from. Text from the sheet is only ever added as text nodes.
"use strict";

const TIMES_LISTED = 3;

const byId = (id) => document.getElementById(id);
const sheet = JSON.parse(byId("sheet").textContent);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const button = (label, title, onclick) => Object.assign(make("button", "", label), { title, onclick });

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const count = (number, one, many = one + "s") => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const most = (items, value) => items.reduce((best, item) => Math.max(best, value(item)), 0);
const dotted = (...parts) => parts.filter(Boolean).join(" · ");
const sentence = (text) => text && text[0].toUpperCase() + text.slice(1);

function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  const minutes = Math.floor(tenths / 600);
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

function space(bytes) {
  const step = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** step).toFixed(step ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

// A line may break after any slash.
function drawPath(path) {
  const names = path.split("/");
  const name = names.pop();
  return make("bdi", "", make("span", "folder", ...names.flatMap((one) => [one + "/", make("wbr")])), make("b", "", name));
}

function factsOf(file) {
  const moving = file.codec && !file.still;
  return [
    file.width && `${file.width}×${file.height}`,
    file.duration && clock(file.duration),
    file.rate && `${file.rate} fps`,
    file.codec,
    moving && (file.sound ? count(file.sound, "sound track") : "no sound"),
    file.subtitles && count(file.subtitles, "subtitle track"),
    file.bytes && space(file.bytes),
  ];
}

// Facts in which it differs from `beside` stand out.
function drawFile(file, badge, reason, beside = file) {
  const others = factsOf(beside);
  const facts = factsOf(file).map((fact, i) => fact && make(fact === others[i] ? "span" : "mark", "", fact));
  const faults = [!file.present && "offline", file.damage].map((fault) => fault && make("span", "fault", fault));
  const parts = [...facts, ...faults].filter(Boolean).flatMap((part, i) => [i > 0 && " · ", part]);
  return make(
    "div", "file",
    make("p", "path", badge, drawPath(file.path)),
    file.label && make("p", "facts", "Label: ", make("bdi", "", file.label)),
    reason && make("p", "reason", sentence(reason)),
    make("p", "facts", ...parts),
  );
}

// The pictures follow this script in the file, so the page can be used while they are still being read.
const awaitedImages = new Map();

function fillImages() {
  for (const [image, number] of awaitedImages) {
    const holder = byId(`picture${number}`);
    if (!holder) continue;
    image.src = holder.value;
    awaitedImages.delete(image);
  }
}
new MutationObserver(fillImages).observe(document.body, { childList: true });

// Null if the picture could not be had.
function imageOf(number, alt) {
  if (!sheet.pictures[number].shown) return null;
  const image = Object.assign(make("img"), { alt, decoding: "async" });
  queueMicrotask(fillImages);
  awaitedImages.set(image, number);
  return image;
}

const drawFigure = (content, caption) => make("figure", "", content ?? "no picture", make("figcaption", "", caption));

function sidesOf(row) {
  if (!sheet.groups) return ["query", "reference"];
  return [row.files[0] === row.card.file ? "first copy" : "other copy", "this copy"];
}

// `moment` has a picture of each of the row's files.
function drawFrames(row, moment) {
  return sidesOf(row).map((side, i) => {
    const time = sheet.files[row.files[i]].still ? "" : ` ${clock(sheet.pictures[moment[i]].time)}`;
    if (sheet.pictures[moment[i]].sound) return drawFigure(imageOf(moment[i], `Sound of ${side}`), `sound of ${side}${time}`);
    return drawFigure(imageOf(moment[i], `Frame of ${side}`), side + time);
  });
}

// Each time line fills the width, and a band joins the two places of each stretch.
function drawLines(row) {
  const [WIDTH, BAR, TOPS, THINNEST] = [1000, 9, [3, 24], 5];
  const durations = row.files.map((file) => sheet.files[file].duration);
  if (row.stretches.length === 0 || row.files.every((file) => sheet.files[file].still)) return null;
  const lengths = durations.map((known, side) => Math.max(known, most(row.stretches, (s) => s[side][1]), 0.01));
  const svg = shape("svg", { viewBox: `0 0 ${WIDTH} 36`, preserveAspectRatio: "none" });
  const bar = (className, side, left, right) =>
    svg.append(shape("rect", { class: className, x: left, y: TOPS[side], width: right - left, height: BAR }));
  const place = ([start, end], side) => {
    const left = Math.min((WIDTH * start) / lengths[side], WIDTH - THINNEST);
    return [left, Math.max((WIDTH * end) / lengths[side], left + THINNEST)];
  };
  for (const side of [0, 1]) bar("track", side, 0, WIDTH);
  for (const stretch of row.stretches) {
    const [above, below] = stretch.map(place);
    const [top, bottom] = [TOPS[0] + BAR, TOPS[1]];
    const points = [above[0], top, above[1], top, below[1], bottom, below[0], bottom].join(" ");
    svg.append(shape("polygon", { class: "link", points }));
    bar("stretch", 0, ...above);
    bar("stretch", 1, ...below);
  }
  if (row.differs !== null) bar("differs", 1, ...place([row.differs, row.differs + 1], 1));
  const labels = sidesOf(row).flatMap((side, i) => [side, durations[i] ? clock(durations[i]) : ""]);
  return make("div", "lines", svg, ...labels.map((label) => make("span", "", label)));
}

function describeMatch(row) {
  const range = ([start, end]) => `${clock(start)}–${clock(end)}`;
  const timed = row.stretches.filter(([beside]) => beside[1] > 0);
  const listed = timed.slice(0, TIMES_LISTED).map(([beside, own]) => `${range(own)} at ${range(beside)}`);
  if (timed.length > TIMES_LISTED) listed.push(`${timed.length - TIMES_LISTED} more`);
  return dotted(
    sheet.groups && row.relation,
    listed.join(", "),
    { sound: "by its sound", both: "same sound" }[row.by],
    row.edits !== "none" && row.edits.replaceAll(",", ", "),
    row.score !== null && `score ${row.score.toFixed(2)}`,
  );
}

// Adds `first` of `items` to `parent` now, and a batch at each click on `more`.
function drawInBatches(parent, items, first, batch, draw, more) {
  let drawn = 0;
  const add = (number) => {
    parent.append(...items.slice(drawn, (drawn += number)).map(draw));
    more.hidden = drawn >= items.length;
    more.textContent = `Show more (${Math.max(0, items.length - drawn).toLocaleString("en")} left)`;
  };
  more.onclick = () => add(batch);
  add(first);
}

