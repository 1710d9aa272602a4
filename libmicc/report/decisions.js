// What is to become of each file. Draws nothing.
//
// A file's `choice` is "keep", "best", "drop", "distinct" (not a duplicate), or "" to follow the advice. The advice
// drops a redundant file only while its reference, or a file with the same bytes, is kept.

const DECISIONS_NAME = "micc-decisions.tsv";
const CHOICES = ["", "keep", "best", "drop", "distinct"];

const undoable = [];
let storageWorks = true;

function tryStorage(use) {
  try {
    return use(localStorage);
  } catch {
    storageWorks = false;
    return null;
  }
}

const standsFirm = (file) => file.choice !== "drop" && file.choice !== "distinct";
const bytesOf = (file) => file.hash || file;

const isAtHand = (file) => file.present && !file.archived;

// A file that is offline or inside an archive is no reason to let the last one go that is at hand.
function hasKeeper(card) {
  if (card.members.some((file) => standsFirm(file) && isAtHand(file))) return true;
  const dropped = card.members.filter((file) => file.choice === "drop");
  return dropped.length === 0 || (card.members.some(standsFirm) && !dropped.some(isAtHand));
}

// Sets `standIn` and `dropped` for the files that this group is the first to list.
function settle(card) {
  const own = card.members.filter((file) => file.cards[0] === card);
  const followsAdvice = (file) => file.redundant && !file.choice;
  const kept = new Map();
  const keep = (file) => isAtHand(file) && !kept.has(bytesOf(file)) && kept.set(bytesOf(file), file);
  const findStandIn = (file) => {
    const { reference } = file;
    if (!file.redundant || !reference) return null;
    if (standsFirm(reference) && !followsAdvice(reference)) return reference;
    return [bytesOf(file), bytesOf(reference)].map((bytes) => kept.get(bytes)).find((one) => one && one !== file);
  };
  for (const file of card.members) if (standsFirm(file) && !followsAdvice(file)) keep(file);
  // Exact copies go first, so that one of them can stand in for the recodes.
  const isExact = (file) => Number(file.relation === "identical");
  for (const file of own.filter(followsAdvice).sort((a, b) => isExact(b) - isExact(a))) {
    file.standIn = findStandIn(file);
    file.dropped = Boolean(file.standIn);
    if (!file.dropped) keep(file);
  }
  for (const file of own.filter((one) => !followsAdvice(one))) {
    file.standIn = findStandIn(file);
    file.dropped = file.choice === "drop";
    file.twin = kept.get(bytesOf(file));
  }
  card.wholeStays = card.members.some((file) => file.whole && !file.dropped && file.choice !== "distinct");
}

// Why dropping it loses something, or nothing.
function warningOf(file) {
  if (!file.dropped || file.standIn) return "";
  if (file.redundant) return "It is redundant only beside a file that you have dropped or set apart.";
  const twin = file.twin ? " A file with the same bytes stays." : "";
  const alone = file.whole ? !file.cards[0].wholeStays : ["overlap", "contains"].includes(file.relation);
  const whole = alone ? " No file that stays has all of it." : "";
  return `MICC would keep this file${file.reason ? `: ${file.reason}` : ""}.${twin}${whole}`;
}

const isHead = (file) => file.cards[0].members[0] === file;
const bestOf = (card) => card.members.find((file) => file.choice === "best") ?? card.members[0];

// The files whose choices change with this one's. Empty if the choice does not apply to it.
function changesFor(file, choice) {
  if (choice === "distinct" && isHead(file)) return [];
  if (file.archived && (choice === "drop" || choice === "best")) return [];
  if (choice !== "best" && (choice !== "" || file.choice !== "best")) return [[file, choice]];
  const card = file.cards[0];
  const [best, head] = [bestOf(card), card.members[0]];
  if (!file.whole) return [];
  return file === head || choice === "" ? [[best, ""], [head, ""]] : [[best, ""], [head, head.archived ? "" : "drop"], [file, "best"]];
}

function commit(files) {
  for (const file of files) {
    tryStorage((store) => (file.choice === file.listed ? store.removeItem(file.key) : store.setItem(file.key, file.choice)));
  }
  for (const card of new Set(files.flatMap((file) => file.cards))) settle(card);
}

// Takes the files in turn, and passes over any that is the last copy in a group. Returns both lists.
function decide(files, choice) {
  const before = new Map();
  const refused = [];
  for (const file of files) {
    const changes = changesFor(file, choice);
    const former = changes.map(([one]) => [one, one.choice]);
    for (const [one, value] of changes) one.choice = value;
    if (changes.every(([one]) => one.cards.every(hasKeeper))) {
      for (const [one, value] of former) if (!before.has(one)) before.set(one, value);
    } else {
      for (const [one, value] of former) one.choice = value;
      refused.push(file);
    }
  }
  for (const [file, choice] of before) if (file.choice === choice) before.delete(file);
  if (before.size > 0) undoable.push(before);
  commit([...before.keys()]);
  return { changed: [...before.keys()], refused };
}

function undoDecision() {
  const before = undoable.pop();
  if (!before) return false;
  for (const [file, choice] of before) file.choice = choice;
  commit([...before.keys()]);
  return true;
}

// The key is made from all the group's files, so choices carry over to a later page only if the group is the same.
function loadDecisions() {
  for (const card of sheet.cards) {
    for (const file of card.members) {
      const stored = tryStorage((store) => store.getItem(file.key));
      file.choice = CHOICES.includes(stored) ? stored : file.listed;
    }
  }
  for (const card of sheet.cards) {
    if (!hasKeeper(card)) for (const file of card.members) if (file.choice === "drop") file.choice = "";
  }
  sheet.cards.forEach(settle);
}

function linkFiles() {
  for (const file of sheet.files) file.cards = [];
  for (const card of sheet.cards) {
    card.members = [card.head, ...card.rows].map((row) => {
      const file = sheet.files[row.files[1]];
      const reference = row === card.head ? null : sheet.files[row.files[0]];
      if (file.cards.push(card) > 1) return file;
      const { redundant, reason, relation, freed } = row;
      return Object.assign(file, { redundant, reason, relation, freed, reference, listed: row.choice });
    });
  }
  for (const file of sheet.files) {
    // A reference may have no row of its own.
    file.choice = "";
    file.key = `micc ${file.cards[0]?.key} ${file.url}`;
    const isLikeIt = (one) => !one?.reference || ["", "identical", "duplicate"].includes(one.relation);
    file.whole = [file, file.reference, file.reference?.reference].every(isLikeIt);
  }
}

// As TSV with every byte of each name, for every group: micc-tidy takes no file along as a sidecar that a row keeps.
function decisionsFile() {
  const ESCAPES = { "\t": "\\t", "\n": "\\n", "\r": "\\r", "\\": "\\\\" };
  const WORDS = { keep: "keep", best: "keep", distinct: "not a duplicate" };
  const pathOf = (file) =>
    file.url
      .replace(/%(..)/g, (all, digits) => String.fromCharCode(parseInt(digits, 16)))
      .replace(/[\t\n\r\\]/g, (letter) => ESCAPES[letter]);
  const yesOrNo = (value) => (value ? "yes" : "no");
  const rows = [["group", "keep", "path", "choice", "reference", "redundant", "hash"]];
  sheet.cards.forEach((card, number) => {
    const keeper = [bestOf(card), ...card.members].find((file) => !file.dropped && file.choice !== "distinct");
    for (const file of card.members) {
      const reference = file.standIn ?? (file !== keeper && keeper);
      rows.push([
        /^\d+$/.test(card.label) ? card.label : `row${number}`,
        yesOrNo(!file.dropped),
        pathOf(file),
        WORDS[file.choice] ?? "",
        reference ? pathOf(reference) : "",
        yesOrNo(file.standIn),
        file.hash,
      ]);
    }
  });
  const text = rows.map((row) => row.join("\t") + "\n").join("");
  return new Blob([Uint8Array.from(text, (letter) => letter.charCodeAt(0))], { type: "text/tab-separated-values" });
}

