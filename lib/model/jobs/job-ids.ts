// Reads the many ways to write a job's id. Flux's are those of its RFC 19: decimal, hex, dotted hex and base 58
// ("f3Gx9tQ"). Slurm prints a number, which may have a job step after a dot.

export type JobName = { jobId: string; workflow: string };

const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

export const fromBase58 = (digits: string) =>
  digits.split("").reduce((sum, digit) => sum * 58n + BigInt(BASE58.indexOf(digit)), 0n);

export const toBase58 = (id: bigint): string => (id >= 58n ? toBase58(id / 58n) : "") + BASE58.charAt(Number(id % 58n));

/** The first match wins. Dotted hex is tried first, as in Flux's own parser. Only base 58 depends on letter case. */
const SPELLINGS: [pattern: RegExp, read: (digits: string) => bigint][] = [
  [/^(?:job\.)?((?:[\da-f]{4}\.){3}[\da-f]{4})$/i, (digits) => BigInt(`0x${digits.replaceAll(".", "")}`)],
  [/^(0x[\da-f]{1,16})$/i, BigInt],
  [/^(?:fluxjob-|bb|jobid=)?(\d{1,20})(?:\.(?:\d+|batch|extern|interactive))?$/i, BigInt],
  [/^[fƒ]([1-9A-HJ-NP-Za-km-z]{1,11})$/, fromBase58],
];

/** The number that a job id or a Workflow's name stands for. Flux's exceed 2^53. */
export function jobNumber(text: string): bigint | null {
  for (const [pattern, read] of SPELLINGS) {
    const digits = pattern.exec(text.trim())?.[1];
    if (digits) return read(digits);
  }
  return null;
}

/** A test for the job that the whole of `text` names. `bb12` does not name `bb123`. */
export function namesJob(text: string): (job: JobName) => boolean {
  const typed = text.trim();
  const number = jobNumber(text);
  return ({ jobId, workflow }) =>
    typed === jobId ||
    typed.toLowerCase() === workflow ||
    (number !== null && number === (jobNumber(jobId) ?? jobNumber(workflow)));
}

/** For an id that only the workload manager can convert: advice on how to get the job's number. Otherwise null. */
export function howToSpell(text: string): string | null {
  if (/^\d+[_+]\d+(\.\w+)?$/.test(text.trim()))
    return `Each part of a Slurm array or heterogeneous job has a number of its own. Find it with sacct -X -o JobIDRaw -j ${text.trim()}`;
  if (/^([a-z]+-{1,2}){2,5}[a-z]+$|^\p{So}{1,7}$/u.test(text.trim()))
    return "Warren does not read Flux ids that are written as words or emoji. Convert it with flux job id.";
  return null;
}

export const jobPath = ({ workflow }: Pick<JobName, "workflow">) => `/jobs/${encodeURIComponent(workflow)}`;

/**
 * The base 58 id that Flux's users know, worked out from the Workflow's name alone, as the Workflow may be gone. A name
 * that is not Flux's is returned as it is.
 */
export function jobIdFor(workflow: string): string {
  const [, number] = /^fluxjob-(\d+)$/.exec(workflow) ?? [];
  return number ? `f${toBase58(BigInt(number))}` : workflow;
}
