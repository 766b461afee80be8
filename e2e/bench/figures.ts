export const range = (length: number) => Array.from({ length }, (_, at) => at);

export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? NaN;
export const median = (values: number[]) => percentile(values, 0.5);
export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export async function repeat<Value>(count: number, measure: (round: number) => Promise<Value>) {
  const values: Value[] = [];
  for (const round of range(count)) values.push(await measure(round));
  return values;
}

/** Two medians. The rivals take turns, so that a slow spell of the machine hits both. */
export async function sideBySide(count: number, ours: () => Promise<number>, theirs: () => Promise<number>) {
  const pairs = await repeat(count, async () => [await ours(), await theirs()] as const);
  return [median(pairs.map(([one]) => one)), median(pairs.map(([, other]) => other))] as const;
}

export const ms = (value: number) =>
  value < 1000 ? `${value.toFixed(value < 10 ? 1 : 0)} ms` : `${(value / 1000).toFixed(2)} s`;
export const megabytes = (bytes: number) => `${Math.round(bytes / 1e6)} MB`;

export function report(what: string, figure: string, beside = "") {
  console.log(`| ${what} | ${figure} | ${beside} |`);
}
