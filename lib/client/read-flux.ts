// Reads Flux through its own commands, none of which changes anything.
import { execFile, type ExecFileException } from "node:child_process";
import { promisify } from "node:util";
import * as z from "zod";
import { systemClock } from "@/lib/common/clock";
import { duration, messageOf } from "@/lib/common/words";
import type { FluxReport } from "@/lib/jobs/flux-report";
import { jobNumber } from "@/lib/model/jobs/job-ids";
import { tidyText } from "@/lib/model/outages/notes-text";

/** A listing of 20,000 jobs takes Flux several seconds. */
const DEADLINE = 20_000;
const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

async function flux(...args: string[]): Promise<string> {
  const options = { timeout: DEADLINE, killSignal: "SIGKILL", maxBuffer: MOST_OUTPUT_BYTES } as const;
  try {
    return (await promisify(execFile)("flux", args, options)).stdout;
  } catch (error) {
    const { code, killed, stderr } = error as ExecFileException;
    const command = `flux ${args.filter((arg) => /^[a-z]+$/.test(arg)).join(" ")}`;
    const cause =
      code === "ENOENT"
        ? "There is no flux on PATH."
        : killed
          ? `${command} did not answer within ${duration(DEADLINE)}.`
          : `${command} failed: ${tidyText(stderr || messageOf(error))}`;
    throw new Error(cause, { cause: error });
  }
}

/** For what a report can do without. */
const setting = (...args: string[]) =>
  flux(...args).then(
    (text) => text.trim(),
    () => null,
  );

const unreadable = (command: string, cause: string) =>
  new Error(`The output of flux ${command} cannot be read: ${tidyText(cause, 200)}`);

/** `id` is a JSON number that can exceed 2^53, so the id is taken from `jobid`. */
const jobList = z.object({
  jobs: z.array(
    z.object({
      jobid: z.string().refine((id) => jobNumber(id) !== null, "is not a job id"),
      username: z.string().optional(),
      name: z.string().optional(),
      expiration: z.number().optional(),
      duration: z.number().optional(),
    }),
  ),
});

async function readJobs() {
  // Flux lists only 1,000 unless it is told otherwise.
  const text = await flux("jobs", "-A", "--json", "--count=0");
  try {
    return jobList.parse(JSON.parse(text)).jobs;
  } catch (error) {
    throw unreadable("jobs", error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error));
  }
}

async function readDrained(): Promise<FluxReport["nodes"]> {
  const text = await flux("resource", "drain", "-no", "{timestamp}|{state}|{nodelist}|{reason}");
  // A reason can hold bars and line breaks.
  return text
    .split(/\n(?=[\d.]+\|drain)/)
    .filter((group) => group.trim())
    .map((group) => {
      const [, hostlist, reason = ""] = /^[\d.]+\|drain\w+\*?\|([^|\s]+)\|(.*)$/s.exec(group) ?? [];
      if (!hostlist) throw unreadable("resource drain", group);
      return { hostlist, state: "drained", reason: tidyText(reason) || null };
    });
}

/** A star marks the nodes whose broker is offline. */
async function readOthers(): Promise<FluxReport["nodes"]> {
  const lines = (await flux("resource", "status", "-no", "{state}|{nodelist}"))
    .split("\n")
    .filter((line) => line.trim());
  return lines.flatMap((line) => {
    const [, state, hostlist] = /^([a-z]+\*?)\|(\S*)$/.exec(line.trim()) ?? [];
    if (!state) throw unreadable("resource status", line);
    const isDown = state.endsWith("*") || state === "offline" || state === "exclude";
    return hostlist && !state.startsWith("drain") ? { hostlist, state: isDown ? "down" : "up", reason: null } : [];
  });
}

/** Under private mode a guest sees only its own jobs, and a nested instance has none of the system's. */
async function mayBePartial(): Promise<boolean> {
  if (Number(await setting("getattr", "instance-level")) > 0) return true;
  if ((await setting("config", "get", "--default=false", "access.private-mode")) === "false") return false;
  return (await setting("getattr", "security.owner")) !== String(process.getuid?.());
}

const short = (text = "") => tidyText(text, 60) || null;

export async function readFlux(): Promise<FluxReport> {
  const drained = await readDrained();
  const [others, partial, drains] = await Promise.all([
    readOthers(),
    mayBePartial(),
    setting("config", "get", "--default=true", "rabbit.drain_compute_nodes"),
  ]);
  const started = systemClock.elapsed();
  const jobs = await readJobs();
  return {
    partial,
    marksComputes: drains === "true" ? "drain" : drains === "false" ? "badrabbit" : null,
    longestLimit: jobs.reduce((most, job) => Math.max(most, job.duration ?? 0), 0) || null,
    jobs: jobs.map(({ jobid, username, name, expiration }) => [
      String(jobNumber(jobid)),
      short(username),
      short(name),
      expiration ?? null,
    ]),
    nodes: [...others, ...drained],
    took: systemClock.elapsed() - started,
  };
}
