// kubectl's label selectors: key=value, key!=value, key in (a,b), key notin (a,b), key and !key, joined by commas.
import { Stop } from "./exit";

type Labels = Record<string, string>;

function parseTerm(term: string): (labels: Labels) => boolean {
  const [, not, bare] = /^(!?)\s*([\w./-]+)$/.exec(term) ?? [];
  if (bare) return (labels) => Object.hasOwn(labels, bare) !== Boolean(not);
  const [, key, operator, list] =
    /^([\w./-]+)\s*(==?|!=)\s*([\w.-]*)$/.exec(term) ??
    /^([\w./-]+)\s+(in|notin)\s*\(([\w.,\s-]+)\)$/i.exec(term) ??
    [];
  if (!key || !operator || list === undefined) {
    throw new Stop("usage", `"${term}" is not a label selector, such as cabinet=x1002 or "row in (a,b)".`);
  }
  const values = new Set<unknown>(list.split(",").map((value) => value.trim()));
  return (labels) => values.has(labels[key]) !== /^(!=|notin)$/i.test(operator);
}

/** An empty selector is refused, as an unset shell variable must not select the whole fleet. */
export function parseSelector(text: string): (labels: Labels) => boolean {
  const terms = text.split(/,(?![^()]*\))/).map((term) => parseTerm(term.trim()));
  return (labels) => terms.every((holds) => holds(labels));
}
