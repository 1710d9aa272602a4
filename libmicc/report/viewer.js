// Two files side by side, with their difference: playing in step if the browser can, or else as stored frames.

// Beyond this many seconds apart, the follower seeks. Within it, it catches up by its speed.
const MOST_DRIFT = 0.3;
const DIFFERENCE_WIDTH = 640;

const hasEdit = (row, edit) => row.edits.includes(edit);
// The table says that such a copy is placed otherwise, but not where.
const canOverlay = (row) => row.by !== "sound" && !["cropped", "inset", "rotated"].some((edit) => hasEdit(row, edit));
const sizeOf = (source) => [source.videoWidth ?? source.naturalWidth, source.videoHeight ?? source.naturalHeight];

// A page may not read the pixels of a local file, but it may blend them.
function paintDifference(canvas, row, sources) {
  const [[width, height], [ownWidth, ownHeight]] = sources.map(sizeOf);
  if (!width || !ownWidth) return;
  canvas.width = Math.min(width, ownWidth, DIFFERENCE_WIDTH);
  canvas.height = Math.round((canvas.width * height) / width);
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(sources[0], 0, 0, canvas.width, canvas.height);
  context.globalCompositeOperation = "difference";
  if (hasEdit(row, "negative")) context.filter = "invert(1)";
  context.translate(canvas.width / 2, canvas.height / 2);
  if (hasEdit(row, "mirrored")) context.scale(-1, 1);
  // Black bars fall outside.
  const scale = Math.max(canvas.width / ownWidth, canvas.height / ownHeight);
  const squeezed = row.reason.includes("another shape");
  const [across, down] = squeezed ? [canvas.width, canvas.height] : [ownWidth * scale, ownHeight * scale];
  context.drawImage(sources[1], -across / 2, -down / 2, across, down);
}

function drawDifference(row, sources) {
  if (!canOverlay(row) || sources.includes(null)) return { paint() {} };
  const canvas = make("canvas");
  const paint = () => paintDifference(canvas, row, sources);
  for (const source of sources) source.addEventListener(source.play ? "seeked" : "load", paint);
  paint();
  return { figure: drawFigure(canvas, "where they differ"), paint };
}

function drawStoredFrames(row, onlySound = false) {
  const moments = row.moments.filter(([beside]) => !onlySound || sheet.pictures[beside].sound);
  const inOrder = moments.toSorted((a, b) => sheet.pictures[a[1]].time - sheet.pictures[b[1]].time);
  return inOrder.map((moment) => {
    const figures = drawFrames(row, moment);
    const { figure } = drawDifference(row, figures.map((one) => one.querySelector("img")));
    return make("div", "panes", ...figures, figure);
  });
}

// Resolves to the file's own video or image, or to null if the browser cannot show it.
function openSource(file, signal) {
  if (!isAtHand(file)) return null;
  const source = make(file.still ? "img" : "video");
  signal.addEventListener("abort", () => (source.removeAttribute("src"), source.load?.()));
  return new Promise((resolve) => {
    // With a codec that it lacks, a browser plays the sound alone.
    source.onload = source.onloadeddata = () => resolve(sizeOf(source)[0] || !file.width ? source : null);
    source.onerror = () => resolve(null);
    Object.assign(source, { preload: "auto", playsInline: true, src: `file://${file.url}` });
  });
}

// The other file's time and speed at a time of this one. Null where they share nothing.
function placeInOther(row, time) {
  const SLACK = 0.05;
  if (row.stretches.length === 0) return { time, speed: 1 };
  const stretch = row.stretches.find(([, [start, end]]) => time >= start - SLACK && time <= end + SLACK);
  if (!stretch) return null;
  const [[from, to], [start, end]] = stretch;
  const speed = end > start ? (to - from) / (end - start) : 0;
  if (hasEdit(row, "reversed")) return { time: to - (time - start) * speed, speed: -speed };
  return { time: from + (time - start) * speed, speed };
}

function follow(other, leader, place) {
  other.classList.toggle("apart", !place);
  if (!other.play) return;
  const SLOWEST = 1 / 8;
  const running = place && !leader.paused && place.speed >= SLOWEST;
  if (running === other.paused) running ? other.play().catch(() => {}) : other.pause();
  if (!place || other.seeking) return;
  const wanted = Math.min(Math.max(place.time, 0), other.duration);
  const behind = wanted - other.currentTime;
  if (Math.abs(behind) > (running ? MOST_DRIFT : 0.002)) other.currentTime = wanted;
  else if (running) other.playbackRate = Math.min(16, place.speed * (1 + 2 * behind));
}

function drawPlayer(row, sources, signal) {
  const difference = drawDifference(row, sources);
  const figures = sidesOf(row).map((side, i) => drawFigure(sources[i], side));
  const onlySound = sources.every((source) => !sizeOf(source)[0]);
  const panes = make("div", onlySound ? "panes heard" : "panes", ...figures, difference.figure);
  const [other, leader] = sources;
  const longest = row.stretches.toSorted(([, a], [, b]) => b[1] - b[0] - (a[1] - a[0]))[0];
  if (!leader.play) {
    if (other.play) other.currentTime = longest?.[0][0] ?? 0;
    return [panes];
  }
  const frame = 1 / (sheet.files[row.files[1]].rate || 25);
  const step = (seconds) => (leader.pause(), (leader.currentTime += seconds));
  const toggle = () => (leader.paused ? leader.play().catch(() => {}) : leader.pause());
  const play = button("Play", "Space", toggle);
  const slider = Object.assign(make("input"), { type: "range", max: leader.duration, step: "any", ariaLabel: "Time" });
  slider.oninput = () => (leader.currentTime = slider.valueAsNumber);
  const sound = make("select", "", ...[...sidesOf(row), "neither"].map((side) => new Option(`Sound: ${side}`)));
  sound.oninput = () => sources.forEach((source, i) => (source.muted = i !== sound.selectedIndex));
  Object.assign(sound, { selectedIndex: 1, ariaLabel: "Sound" }).oninput();
  const KEYS = { " ": toggle, ",": () => step(-frame), ".": () => step(frame) };
  const onKey = (event) => KEYS[event.key] && (event.preventDefault(), KEYS[event.key]());
  byId("viewer").addEventListener("keydown", onKey, { signal });

  const refreshPlayer = () => {
    if (signal.aborted) return;
    const place = placeInOther(row, leader.currentTime);
    follow(other, leader, place);
    if (!leader.paused) difference.paint();
    difference.figure?.classList.toggle("apart", !place);
    slider.value = leader.currentTime;
    play.textContent = leader.paused ? "Play" : "Pause";
    const times = [place ? clock(other.currentTime ?? 0) : "does not have this part", clock(leader.currentTime)];
    sidesOf(row).forEach((side, i) => (figures[i].lastChild.textContent = `${side} ${times[i]}`));
    requestAnimationFrame(refreshPlayer);
  };
  // Half a frame on, so that rounding does not show neighbouring frames.
  leader.currentTime = (row.differs || (longest?.[1][0] ?? 0)) + frame / 2;
  toggle();
  refreshPlayer();
  const steps = [button("‹", "A frame back (,)", KEYS[","]), button("›", "A frame on (.)", KEYS["."])];
  return [panes, make("div", "player", play, ...steps, slider, sound)];
}

async function openViewer(row) {
  const viewer = byId("viewer");
  const closing = new AbortController();
  viewer.addEventListener("close", () => closing.abort(), { once: true });
  const files = row.files.map((file) => sheet.files[file]);
  const badges = sidesOf(row).map((side) => make("span", "badge", sentence(side)));
  const stage = make("div", "stage", ...drawStoredFrames(row));
  const note = make("p", "times");
  byId("viewed").replaceChildren(
    make("div", "pair", drawFile(files[0], badges[0]), drawFile(files[1], badges[1], row.reason, files[0])),
    note,
    stage,
    drawLines(row) ?? "",
  );
  viewer.showModal();
  const sources = await Promise.all(files.map((file) => openSource(file, closing.signal)));
  if (closing.signal.aborted) return;
  const playable = !sources.includes(null);
  if (playable) stage.replaceChildren(...drawPlayer(row, sources, closing.signal), ...drawStoredFrames(row, true));
  note.textContent = [
    !playable && "This browser cannot open both files, so these are frames stored in the page.",
    row.by === "sound" && "They match by their sound.",
    canOverlay(row) && "The difference is black where the two agree.",
    row.by !== "sound" && !canOverlay(row) && "One shows only a part of the other's picture, or is turned.",
    stage.querySelector('img[alt^="Sound"]') && "A picture of sound shows eight seconds, with high notes at the top.",
    playable && canOverlay(row) && sources[1].play && "It is exact when they are paused.",
  ].filter(Boolean).join(" ");
}

