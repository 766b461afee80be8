const UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, 60_000],
  [/^h((ou)?rs?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
];

/**
 * Parses text such as "1h30m" into milliseconds. A bare number other than 0 is refused, as tools disagree on its unit.
 */
export function parseDuration(value: string): number {
  if (value === "0") return 0;
  const terms = value
    .toLowerCase()
    .replaceAll(" ", "")
    .split(/(?<=[a-z])(?=\d)/);
  // A term that cannot be parsed makes the total NaN, which fails the comparison below.
  const total = terms.reduce((sum, term) => {
    const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([a-z]+)$/.exec(term) ?? [];
    const millisecondsPerUnit = UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? NaN;
    return sum + Number(amount) * millisecondsPerUnit;
  }, 0);
  if (!(total <= 365 * 86_400_000))
    throw new Error(`"${value}" is not a duration with a unit, such as 10s or 1h30m, of up to 365d`);
  return Math.round(total);
}
