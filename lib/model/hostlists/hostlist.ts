// Hostlists such as "rabbit[1-4,7]", as Flux (RFC 29), Slurm and pdsh write them: expanding one into names, and back.
import { groupBy, unique } from "@/lib/common/collections";
import { Refusal } from "@/lib/common/refusal";

export const MOST_HOSTS = 20_000;
const LONGEST_NAME = 253;
/**
 * A limit on the words and numbers in the text. `MOST_HOSTS` alone does not bound the time spent parsing, because a
 * bracket with one number, as in "a[1][2][3]", adds no name.
 */
const MOST_PIECES = 3 * MOST_HOSTS;

type Range = { first: number; last: number };
/**
 * Literal text, or the contents of one bracket. `width` is the number of digits to which its ids are padded with zeros.
 */
type Part = string | { width: number; ranges: Range[] };

export const compareNames = new Intl.Collator("en", { numeric: true }).compare;

const refuse = (message: string) => new Refusal(400, "bad-hostlist", message);
const quoted = (text: string) => `"${text.length > 60 ? `${text.slice(0, 60)}…` : text}"`;
const tooMany = (most: number, what: string) =>
  refuse(`That hostlist holds more than ${most.toLocaleString("en-US")} ${what}.`);

/** Splits at separators outside brackets. */
function splitPatterns(text: string): string[] {
  const patterns = [];
  let inBrackets = false;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "[" || character === "]") {
      const isStray = character === "[" ? inBrackets : !inBrackets;
      if (isStray) throw refuse(`${quoted(text.slice(start, at + 1))} has a stray "${character}".`);
      inBrackets = !inBrackets;
    } else if (!inBrackets && /[\s,;]/.test(character)) {
      if (at > start) patterns.push(text.slice(start, at));
      start = at + 1;
    }
  }
  if (inBrackets) throw refuse(`${quoted(text.slice(start))} has a "[" that is never closed.`);
  return [...patterns, text.slice(start)].filter((pattern) => pattern !== "");
}

function parseIds(ids: string): Part {
  // Chat and mail programs turn a hyphen into a dash.
  const items = ids.split(/[,;]/).flatMap((item) =>
    item
      .split(/[-–]/)
      .map((bound) => bound.trim())
      .join("-")
      .split(/\s+/),
  );
  const ranges = items.map((item) => {
    const [, first, last = first] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(item) ?? [];
    if (first === undefined) throw refuse(`${quoted(`[${ids}]`)} must hold numbers and ranges, such as [1-4,7].`);
    if (Number(first) > Number(last)) throw refuse(`The range ${item} runs backwards.`);
    return { first: Number(first), last: Number(last) };
  });
  // Flux RFC 29: the first id sets the zero padding of the whole list.
  return { width: /^0\d+/.exec(ids.trim())?.[0].length ?? 0, ranges };
}

const longestOf = (part: Part) =>
  typeof part === "string"
    ? part.length
    : part.ranges.reduce((longest, { last }) => Math.max(longest, String(last).length), part.width);

function parsePattern(pattern: string): Part[] {
  const parts = pattern.split(/[[\]]/).map((piece, index) => (index % 2 === 0 ? piece : parseIds(piece)));
  const length = parts.reduce((sum, part) => sum + longestOf(part), 0);
  if (length > LONGEST_NAME) throw refuse(`${quoted(pattern)} is longer than ${LONGEST_NAME} characters.`);
  const odd = parts.map((part) => (typeof part === "string" ? /[^a-z0-9._-]/u.exec(part) : null)).find(Boolean);
  if (odd) throw refuse(`${quoted(pattern)} holds "${odd[0]}", which no host name has.`);
  return parts;
}

const sizeOf = (part: Part) =>
  typeof part === "string" ? 1 : part.ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);

const nameCountOf = (parts: Part[]) => parts.reduce((product, part) => product * sizeOf(part), 1);

function expandPart(part: Part): string[] {
  if (typeof part === "string") return [part];
  return part.ranges.flatMap(({ first, last }) =>
    Array.from({ length: last - first + 1 }, (_, offset) => String(first + offset).padStart(part.width, "0")),
  );
}

/**
 * Every name that the parts make. It works from the last part to the first, and collects consecutive parts that have
 * only one value in `fixed`. That way the time taken grows with the number of names, not with names times parts.
 */
function expandPattern(parts: Part[]): string[] {
  let fixed = "";
  let tails = [""];
  for (const choices of parts.map(expandPart).reverse()) {
    if (choices.length === 1) fixed = choices.join("") + fixed;
    else {
      tails = choices.flatMap((choice) => tails.map((tail) => choice + fixed + tail));
      fixed = "";
    }
  }
  return tails.map((tail) => fixed + tail);
}

/** The distinct names, in lower case and in the order given. Throws a `Refusal` that names the fault. */
export function expandHostlist(text: string): string[] {
  const texts = splitPatterns(text.toLowerCase());
  if (texts.length > MOST_HOSTS) throw tooMany(MOST_HOSTS, "names");
  if (text.split(/[\s,;[\]]+/, MOST_PIECES + 1).length > MOST_PIECES) throw tooMany(MOST_PIECES, "parts");
  const patterns = texts.map(parsePattern);
  const size = patterns.reduce((sum, parts) => sum + nameCountOf(parts), 0);
  if (size > MOST_HOSTS) throw tooMany(MOST_HOSTS, "names");
  return unique(patterns.flatMap(expandPattern));
}

/** "1-3,7" for the sorted ids 1, 2, 3 and 7. */
function idList(ids: string[]): string {
  const runs: { first: string; last: string }[] = [];
  for (const id of ids) {
    const run = runs.at(-1);
    if (run && Number(id) === Number(run.last) + 1) run.last = id;
    else runs.push({ first: id, last: id });
  }
  return runs.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(",");
}

/**
 * The names as a hostlist. Only a name's last number goes into a bracket, so that Flux, Slurm and pdsh can all read it.
 */
export function compressHostlist(names: Iterable<string>): string {
  const split = unique(names).map((name) => {
    const [, prefix = name, id = "", suffix = ""] = /^(.*\D|)(\d{1,15})(\D*)$/.exec(name) ?? [];
    return { prefix, id, suffix };
  });
  const patterns = [];
  for (const family of groupBy(split, ({ prefix, suffix, id }) => `${prefix} ${suffix} ${id === ""}`).values()) {
    // All ids in one bracket share one zero padding, so ids that are padded to different widths get a bracket each.
    const paddedWidths = new Set(family.filter(({ id }) => /^0\d/.test(id)).map(({ id }) => id.length));
    for (const hosts of groupBy(family, ({ id }) => (paddedWidths.has(id.length) ? id.length : 0)).values()) {
      const ids = hosts.map(({ id }) => id).sort((a, b) => Number(a) - Number(b));
      const { prefix = "", suffix = "" } = hosts[0] ?? {};
      patterns.push(ids.length === 1 ? prefix + ids.join("") + suffix : `${prefix}[${idList(ids)}]${suffix}`);
    }
  }
  return patterns.sort(compareNames).join(",");
}
