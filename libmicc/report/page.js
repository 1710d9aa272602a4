// The list of cards, with its filters, buttons and keys.

const CARDS_AT_ONCE = 25;
const ROWS_AT_ONCE = 12;
const FOLDER_ROWS_AT_FIRST = 2;

// Each with its label, its key and its tooltip.
const ACTIONS = new Map([
  ["keep", ["Keep", "k", "Keep it, now and in later runs"]],
  ["drop", ["Drop", "d", "Have micc-tidy move it away"]],
  ["best", ["Best", "b", "Keep this copy in place of the first"]],
  ["distinct", ["Not a duplicate", "n", "Keep it, and never list it with these again"]],
  ["", ["Reset", "r", "Follow the advice again"]],
]);

const fileOf = (row) => sheet.files[row.files[1]];
const namesOf = (file) => `${file.path}\n${file.label}`;
const freedBy = (files) => sum(files, (file) => (file.dropped ? (file.redundant ? file.freed : file.bytes) : 0));
let shown = [];
let fittingFiles = [];

// An element that is brought up to date after each decision.
function live(element, update) {
  element.classList.add("live");
  (element.update = () => update(element))();
  return element;
}

function tell(text, offersUndo) {
  const undo = offersUndo && button("Undo", "u", takeBack);
  byId("notice").replaceChildren(make("span", "", text), undo || "", button("×", "Close", () => tell("")));
  byId("notice").hidden = !text;
}

function redraw() {
  for (const element of document.querySelectorAll(".live")) element.update();
  summarise();
}

function takeBack() {
  tell(undoDecision() ? "Undone." : "There is nothing to undo.");
  redraw();
}

function act(files, choice) {
  const { changed, refused } = decide(files, choice);
  const risky = changed.filter(warningOf);
  const parts = [
    files.length > 1 && `${count(changed.length, "file")} changed.`,
    refused.length > 0 && (files.length > 1
      ? `${count(refused.length, "file")} did not, so that each group keeps a copy.`
      : "That would leave its group without a copy. Keep another one first."),
    risky.length > 0 && (risky.length > 1 ? `MICC would keep ${count(risky.length, "file")} that you dropped.` : warningOf(risky[0])),
    !storageWorks && "This browser will not remember your decisions, so save them before you leave.",
  ];
  tell(parts.filter(Boolean).join(" "), changed.length > 0);
  redraw();
}

function actionButton(choice, files, label = ACTIONS.get(choice)[0]) {
  const [, key, title] = ACTIONS.get(choice);
  return Object.assign(button(label, `${title} (${key})`, () => act(files(), choice)), { value: choice, name: "choice" });
}

function stateOf(file) {
  if (file.dropped) return ["drop", file.choice ? "Dropped" : "Redundant"];
  if (file.choice === "distinct") return ["keep", "Not a duplicate"];
  return ["keep", file === bestOf(file.cards[0]) ? "Best" : "Keep"];
}

// A file of a group with its buttons. The keys act on the one that has the focus.
function drawMember(file, reason, beside, ...details) {
  const badge = make("span");
  const warning = make("p", "warning");
  const applies = (choice) => choice === "" || changesFor(file, choice).length > 0;
  const buttons = [...ACTIONS.keys()].filter(applies).map((choice) => actionButton(choice, () => [file]));
  const element = make("div", "member", drawFile(file, badge, reason, beside), ...details, warning, make("div", "actions", ...buttons));
  return live(element, () => {
    const [kind, label] = stateOf(file);
    Object.assign(badge, { className: `badge ${kind}`, textContent: label });
    const orphan = file.redundant && !file.choice && !file.dropped;
    warning.textContent = orphan ? "It stays, since the file that holds all of it does not." : warningOf(file);
    const pressed = { keep: !file.dropped && file.choice !== "distinct", drop: file.dropped, best: label === "Best" };
    for (const one of buttons) {
      if (one.value) one.ariaPressed = pressed[one.value] ?? file.choice === one.value;
      else one.hidden = !file.choice;
    }
  });
}

// `files` are those that a key acts on, and `all` those that it acts on with Shift.
const focusable = (element, files, all, row) => Object.assign(element, { tabIndex: -1, stop: { files, all, row } });
const othersFirst = (card) => [...card.members.slice(1), card.members[0]];

function drawRow(row, inFolder) {
  const [beside, own] = row.files.map((file) => sheet.files[file]);
  const other = sheet.groups && (inFolder || row.files[0] !== row.card.file);
  const details = [
    drawLines(row),
    make("p", "times", describeMatch(row)),
    other && make("p", "times", "Compared with ", drawPath(beside.path)),
    // That file has no place of its own in a folder's card.
    inFolder && live(make("p", "warning"), (one) => (one.textContent = beside.dropped ? `That file is dropped. ${warningOf(beside)}` : "")),
  ];
  const text = sheet.groups
    ? drawMember(own, row.reason, beside, ...details)
    : make("div", "", drawFile(own, make("span", "badge", row.relation || "match"), row.reason, beside), ...details);
  const frames = make("button", "frames", ...drawFrames(row, row.moments[0]), make("span", "hint", "▶"));
  Object.assign(frames, { title: "Compare them side by side (Enter)", onclick: () => openViewer(row) });
  return focusable(make("section", "row", frames, text), [own], sheet.groups && othersFirst(row.card), row);
}

function drawGroupHead(card) {
  if (!sheet.groups) {
    const label = make("h2", "label", count(card.rows.length, "match", "matches"));
    return make("div", "head", label, drawFile(sheet.files[card.file], make("span", "badge", "Query")));
  }
  const title = make("h2", "label");
  live(title, () => {
    const freed = freedBy(card.members);
    title.textContent = dotted(`Group ${card.label}`, count(card.members.length, "file"), freed && `${space(freed)} to free`);
  });
  const buttons = [["keep", "Keep all"], ["distinct", "Not duplicates"]].map(([choice, label]) =>
    actionButton(choice, () => othersFirst(card), label));
  const bar = make("div", "bar", title, make("div", "actions", ...buttons));
  const head = make("div", "head", bar, drawMember(card.members[0], card.head.reason));
  return focusable(head, [card.members[0]], othersFirst(card), card.rows[0]);
}

function drawFolderHead(folder) {
  const files = folder.rows.map(fileOf);
  const heads = [...new Set(files.map((file) => file.cards[0].members[0]))];
  const title = make("h2", "label");
  live(title, () => {
    const [here, there] = [files, heads].map((some) => some.filter((file) => file.dropped).length);
    const freed = freedBy([...files, ...heads]);
    title.textContent = dotted(
      "Folder", `${here} of ${count(files.length, "file")} to move`, there && `${there} from the other`,
      freed && `${space(freed)} to free`,
    );
  });
  const buttons = [["keep", "Keep all"], ["best", "Keep this folder instead"], ["", "Reset"]].map(([choice, label]) =>
    actionButton(choice, () => (choice === "best" ? files : [...files, ...heads]), label));
  const head = make(
    "div", "head",
    make("div", "bar", title, make("div", "actions", ...buttons)),
    make("p", "path", drawPath(folder.path), " is held entirely by ", drawPath(folder.holder)),
    folder.others > 0 && make("p", "facts", `Not compared: ${count(folder.others, "other file")}, such as sidecars or documents`),
  );
  return focusable(head, files, files, folder.rows[0]);
}

function drawCard({ card, rows }) {
  const [list, more] = [make("div"), make("button", "more")];
  const first = card.holder ? FOLDER_ROWS_AT_FIRST : ROWS_AT_ONCE;
  drawInBatches(list, rows, first, ROWS_AT_ONCE, (row) => drawRow(row, Boolean(card.holder)), more);
  return make("article", "card", card.holder ? drawFolderHead(card) : drawGroupHead(card), list, more);
}

// A group whose copies are all in held folders has no card of its own.
function listCards() {
  const folderOf = new Map();
  for (const folder of sheet.folders) {
    folder.rows = [];
    for (const file of folder.files) folderOf.set(file, folder);
  }
  for (const card of sheet.cards) {
    for (const row of card.rows) {
      row.card = card;
      if (row.redundant) folderOf.get(row.files[1])?.rows.push(row);
    }
  }
  const isFolded = (card) => card.rows.length > 0 && card.rows.every((row) => folderOf.has(row.files[1]));
  return [...sheet.folders, ...sheet.cards.filter((card) => !isFolded(card))];
}

const allCards = listCards();
const relations = new Set(sheet.cards.flatMap((card) => card.rows.map((row) => row.relation)).filter(Boolean));
const eitherFile = (test) => (row) => row.files.some((file) => test(sheet.files[file]));
const KINDS = new Map([
  ["Everything", () => true],
  ...(sheet.groups ? [
    ["Only redundant", (row) => row.redundant],
    ["Only kept", (row) => !fileOf(row).dropped],
    ["Only undecided", (row) => !fileOf(row).choice],
    ["Only my decisions", eitherFile((file) => file.choice)],
    ["Only warnings", eitherFile(warningOf)],
  ] : []),
  ...[...relations].sort().map((relation) => [`Only ${relation}`, (row) => row.relation === relation]),
]);
const ORDERS = new Map([
  ["As listed", () => 0],
  ["Last first", (rows, place) => place],
  ...(sheet.groups ? [["Most space first", (rows) => sum(rows, (row) => row.freed)]] : []),
  ["Most files first", (rows) => rows.length],
  ["Best score first", (rows) => most(rows, (row) => row.score)],
]);

function summarise() {
  const rows = new Set(shown.flatMap((entry) => entry.rows));
  const cards = new Set(shown.flatMap(({ card, rows: own }) => (card.holder ? own.map((row) => row.card) : [card])));
  const all = sheet.groups ? count(sheet.cards.length, "group") : count(sheet.cards.length, "query", "queries");
  const parts = [cards.size === sheet.cards.length ? all : `${cards.size.toLocaleString("en")} of ${all}`];
  if (sheet.groups) {
    // Of the whole page, since that is what is saved.
    const dropped = sheet.files.filter((file) => file.dropped);
    const [freed, risky] = [freedBy(dropped), dropped.filter(warningOf).length];
    parts.push(`${count(dropped.length, "file")} to move`, freed && `${space(freed)} to free`, risky && count(risky, "warning"));
  } else {
    parts.push(count(rows.size, "match", "matches"));
  }
  byId("summary").textContent = dotted(...parts);
}

function refresh() {
  const words = byId("words").value.toLowerCase().split(/\s+/).filter(Boolean);
  const ofKind = KINDS.get(byId("kind").value);
  const weight = ORDERS.get(byId("order").value);
  const hasWords = (...items) => {
    const text = words.length > 0 && items.join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const anyKind = byId("kind").selectedIndex === 0;
  const fits = (row) => ofKind(row) && hasWords(namesOf(sheet.files[row.card.file]), namesOf(fileOf(row)), row.reason);
  shown = allCards
    .map((card, place) => {
      const rows = card.rows.filter(fits);
      return { card, rows, weight: weight(rows, place) };
    })
    .filter((entry) => entry.rows.length > 0 || (anyKind && words.length === 0))
    .sort((a, b) => b.weight - a.weight);
  // A file that is shown only beside one that fits is left alone. Heads come last, so they are the ones that stay.
  const rows = shown.flatMap((entry) => entry.rows);
  const heads = anyKind ? rows.map((row) => row.card.head) : [];
  fittingFiles = [...new Set([...rows, ...heads].filter((row) => hasWords(namesOf(fileOf(row)), row.reason)).map(fileOf))];
  byId("fitting").textContent = `For the ${count(fittingFiles.length, "file")} that the filter finds:`;
  summarise();
  const nothing = sheet.cards.length > 0 ? "Nothing fits the filter." : "Nothing was found.";
  byId("cards").replaceChildren(shown.length > 0 ? "" : make("p", "none", nothing));
  drawInBatches(byId("cards"), shown, CARDS_AT_ONCE, CARDS_AT_ONCE, drawCard, byId("more"));
  window.scrollTo(0, 0);
}

function save() {
  const link = Object.assign(make("a"), { href: URL.createObjectURL(decisionsFile()), download: DECISIONS_NAME });
  link.click();
  const again = "If you have saved before, the browser may have put a number in the new file's name.";
  tell(`Nothing has been moved yet. ${again} Now run: micc-tidy --to FOLDER ${DECISIONS_NAME}`);
}

function moveFocus(step, selector) {
  const here = document.activeElement.closest(".head, .row");
  const stops = () => [...document.querySelectorAll(".head[tabindex], .row")];
  const find = (all) => {
    const ahead = step > 0 ? all.slice(all.indexOf(here) + 1) : all.slice(0, Math.max(0, all.indexOf(here))).reverse();
    return ahead.find((one) => one.matches(selector));
  };
  // Rows and cards that are not drawn yet.
  if (step > 0 && selector === "*" && here?.matches(".row:last-child")) {
    const more = here.closest(".card").lastChild;
    if (!more.hidden) more.click();
  }
  if (step > 0 && !find(stops())) byId("more").click();
  const next = find(stops());
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}

function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("input") && event.key === "Enter") return moveFocus(1, "*");
  if (target.matches("input, select")) return;
  const here = target.closest(".head, .row")?.stop;
  const firstOfCard = sheet.groups ? ".head" : ".row:first-child";
  const keys = {
    arrowdown: () => moveFocus(1, "*"),
    arrowup: () => moveFocus(-1, "*"),
    arrowright: () => moveFocus(1, firstOfCard),
    arrowleft: () => moveFocus(-1, firstOfCard),
    "/": () => byId("words").focus(),
    enter: here?.row && !target.matches("button") && (() => openViewer(here.row)),
  };
  if (sheet.groups) {
    Object.assign(keys, { u: takeBack, s: save, "?": () => byId("help").showModal() });
    for (const [choice, [, key]] of ACTIONS) {
      keys[key] = here && (() => act(event.shiftKey && choice !== "best" ? here.all : here.files, choice));
    }
  }
  const action = keys[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

if (sheet.groups) {
  linkFiles();
  loadDecisions();
  byId("bulk").append(...[...ACTIONS.keys()].map((choice) => actionButton(choice, () => fittingFiles)));
  byId("save").onclick = save;
  byId("keys").onclick = () => byId("help").showModal();
  // Another tab has this page open too.
  let timer;
  addEventListener("storage", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      undoable.length = 0;
      loadDecisions();
      redraw();
    });
  });
}
for (const id of ["save", "keys", "bulk"]) byId(id).hidden = !sheet.groups;
for (const dialog of document.querySelectorAll("dialog")) dialog.querySelector(".close").onclick = () => dialog.close();
for (const [id, choices] of [["kind", KINDS], ["order", ORDERS]]) {
  for (const name of choices.keys()) byId(id).append(new Option(name, name));
}
// report.html#holiday opens with that filter.
byId("words").value = new URLSearchParams("words=" + location.hash.slice(1)).get("words");
for (const id of ["words", "kind", "order"]) byId(id).addEventListener("input", refresh);
addEventListener("keydown", onKey);
const drawMoreIfNear = (entries) => entries.some((entry) => entry.isIntersecting) && byId("more").click();
new IntersectionObserver(drawMoreIfNear, { rootMargin: "800px" }).observe(byId("more"));
refresh();
