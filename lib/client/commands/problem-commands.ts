import type { Command } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present, unique } from "@/lib/common/collections";
import { personText } from "@/lib/common/people";
import { duration, listed } from "@/lib/common/words";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { COST_WORDS } from "@/lib/model/jobs/costs";
import { jobIdFor, namesJob } from "@/lib/model/jobs/job-ids";
import {
  hasBeenRead,
  isClosable,
  keyIn,
  lastingOf,
  type Problem,
  startOf,
  textAsSeen,
  wordsOf,
} from "@/lib/model/problems/problem";
import { collected, define, serverOf } from "@/lib/client/command";
import { type Consenting, obtainConsent, withConsent } from "@/lib/client/operations/consent";
import { Stop, stopIfStale } from "@/lib/client/exit";
import {
  ago,
  type Columns,
  type Formatted,
  outputOption,
  printListing,
  sayIfOlder,
  table,
} from "@/lib/client/output/listing";
import { linesOfNotes } from "@/lib/client/output/problem-lines";
import type { Server } from "@/lib/client/server";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "@/lib/client/targets";
import { type TerminalLine, print, say, verbatim, when } from "@/lib/client/output/terminal";

type Choosing = Consenting & { code?: string[] };
type Noting = Choosing & { reason: string };
type Listing = Formatted & Selecting & { closed?: boolean; since?: string; until?: string; cursor?: string };

const WHICH = "ids from warren problems, the ids of stuck jobs, or hostlists for all the problems of those rabbits";
const CODE_OPTION = ["--code <CODE>", "only problems with this code, such as failed-drive", collected] as const;

/**
 * Resolves what was typed (problem ids, ids of stuck jobs, hostlists) to open problems that pass `fits`. `lacking` are
 * the names that match no such problem.
 */
async function find(server: Server, names: string[], { code }: Choosing, fits: (problem: Problem) => boolean) {
  const { problems } = await server.get<ReplyOf<"problems">>("/problems");
  const stuck = problems.flatMap(({ code, id }) => (code === "job-stuck" ? keyIn(id) : []));
  // A Flux job id is case-sensitive, and a hostlist is read in lower case. So try a name as a job id first.
  function keysFor(name: string): string[] {
    if (name.includes(":")) return [name.trim().toLowerCase()];
    const jobs = stuck.filter((workflow) => namesJob(name)({ workflow, jobId: jobIdFor(workflow) }));
    return jobs.length > 0 ? jobs : expandHostlist(name);
  }
  const wanted = unique(names.flatMap(keysFor));
  const namesOf = ({ id }: Problem) => [id, keyIn(id)];
  const candidates = problems.filter((problem) => fits(problem) && (code?.includes(problem.code) ?? true));
  const wantedNames = new Set(wanted);
  const foundNames = new Set(candidates.flatMap(namesOf));
  return {
    chosen: candidates.filter((problem) => namesOf(problem).some((name) => wantedNames.has(name))),
    lacking: wanted.filter((name) => !foundNames.has(name)),
  };
}

const noSuch = (names: string[], kind = "such problem") =>
  new Stop("failed", `Nothing was changed, as there is no ${kind} for ${listed(names)}. See warren problems.`);

/**
 * Shows what is about to change, and gets consent. Resolves to false for a dry run, and throws if consent is refused.
 */
async function agreeOn(lines: string[], options: Consenting): Promise<boolean> {
  say(...lines);
  if (!options.dryRun) await obtainConsent(options, []);
  return !options.dryRun;
}

const linesOf = (chosen: Problem[]) => chosen.map((problem) => `${problem.id}: ${textAsSeen(problem)}.`);
const idsOf = (chosen: Problem[]) => chosen.map(({ id }) => id);

/**
 * Finds the problems to act on, and gets consent. Resolves to null for a dry run. `kind` names what is sought, in
 * errors.
 */
async function choose(
  server: Server,
  names: string[],
  options: Choosing,
  fits: (problem: Problem) => boolean,
  kind?: string,
) {
  const { chosen, lacking } = await find(server, names, options, fits);
  if (lacking.length > 0 || chosen.length === 0) throw noSuch(lacking, kind);
  return (await agreeOn(linesOf(chosen), options)) ? chosen : null;
}

async function note(server: Server, names: string[], options: Noting): Promise<void> {
  const { chosen, lacking } = await find(server, names, options, () => true);
  const unknownIds = lacking.filter((name) => name.includes(":") || options.code);
  if (unknownIds.length > 0 || chosen.length + lacking.length === 0) throw noSuch(unknownIds);
  // Fetching each rabbit fails for a name that is not a rabbit's, so a typo is refused before anything is changed.
  const paths = lacking.map((name) => `/rabbits/${encodeURIComponent(name)}`);
  for (const path of paths) await server.get(path);
  const reports = lacking.map((name) => `${name} has no open problem, so this reports one.`);
  if (!(await agreeOn([...linesOf(chosen), ...reports], options))) return;
  const text = options.reason;
  if (chosen.length > 0) await server.post("/problems/notes", { ids: idsOf(chosen), text });
  for (const path of paths) await server.post(`${path}/problems`, { text });
  say("Noted.");
}

const OPEN_COLUMNS: Columns<Problem> = {
  ID: ({ id }) => id,
  STATE({ urgent, ack }) {
    if (ack) return "known";
    return urgent ? { text: "urgent", tone: "red" } : "open";
  },
  SINCE: (problem) => ago(startOf(problem)),
  PROBLEM(problem) {
    const { ack } = problem;
    const until = ack?.until ? `, until ${when(ack.until)}` : "";
    return textAsSeen(problem) + (ack ? ` (${personText(ack.by)}${until}: ${ack.note})` : "");
  },
};

/** Asynchronous because the table of checks is slow to load, and most commands do not need it. */
async function closedColumns(): Promise<Columns<Problem>> {
  const { isOfOperation } = await import("@/lib/model/problems/checks");
  return {
    ID: ({ id }) => id,
    BEGAN: (problem) => when(startOf(problem)),
    LASTED: (problem) => duration(lastingOf(problem)),
    CLOSED(problem) {
      if (problem.closed?.by) return `by ${personText(problem.closed.by)}`;
      return isOfOperation(problem) ? "over" : "mended";
    },
    PROBLEM: ({ text }) => text,
  };
}

/**
 * The lines under a problem's row: its remedy, the jobs that it hit, and its notes. If the only note is that of the
 * acknowledgement, the row shows it already, and it is not repeated.
 */
function detailsOf(problem: Problem): TerminalLine[] {
  const { jobs, notes, ack, closed, rabbit, command, cost } = problem;
  const isNoteInRow = !closed && notes.length === 1 && notes[0]?.text === ack?.note;
  return present<TerminalLine>([
    !closed && `  ${wordsOf(problem)}`,
    !closed && cost && cost !== "nothing" && { text: `  ${COST_WORDS[cost]}:`, tone: "red" },
    !closed && command && verbatim(`    ${command}`),
    rabbit && jobs.length > 0 && `  Jobs hit: ${listed(jobs.map(jobIdFor), 8)}`,
    ...(isNoteInRow ? [] : linesOfNotes(problem, "  ")),
  ]);
}

async function list(server: Server, hostlists: string[], { output, selector, closed, ...period }: Listing) {
  if (!closed && Object.keys(period).length > 0)
    throw new Stop("usage", "--since, --until and --cursor need --closed.");
  const rabbit = await hostlistOf(server, hostlists, { selector });
  const reply = await server.get<ReplyOf<"problems">>("/problems", {
    ...period,
    rabbit,
    closed: closed ? "true" : undefined,
  });
  const items = closed
    ? reply.problems
    : reply.problems.toSorted((a, b) => Number(a.ack !== null) - Number(b.ack !== null));
  const columns = closed ? await closedColumns() : OPEN_COLUMNS;
  if (output || items.length === 0) {
    const none = closed ? "No problem has been closed in that time." : "There are no problems.";
    await printListing({ output }, { reply, items, columns, rabbitsOf: (problem) => problem.rabbit ?? "", none });
  } else {
    const [heading = "", ...rows] = table(items, columns);
    print([heading, ...items.flatMap((problem, at) => [rows[at] ?? "", ...detailsOf(problem)])]);
  }
  sayIfOlder(reply);
  stopIfStale(reply);
}

export function addProblemCommands(program: Command): void {
  define(
    program,
    "problems",
    "List the problems with their remedies and notes, urgent ones first and known ones last",
    ["problems", "problems rabbit207 --closed --since 2026-12-01"],
  )
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--closed", "the closed ones in place of the open ones")
    .option("--since <TIME>", "with --closed: an ISO time with a zone, or a date, which means that day in UTC")
    .option("--until <TIME>", "the same, for the end")
    .option("--cursor <CURSOR>", "go on from where the last page ended")
    .addOption(outputOption("json", "hostlist"))
    .action((hostlists: string[], options: Listing) => list(serverOf(program), hostlists, options));

  const defineAct = (name: string, description: string, example: string) =>
    withConsent(define(program, name, description, [example]))
      .argument("<problems...>", WHICH)
      .option(...CODE_OPTION);

  defineAct(
    "ack",
    "Mark problems as known, until they worsen",
    'ack rabbit207 -r "case 5390003, drive ordered" --until 2027-01-15',
  )
    .requiredOption("-r, --reason <TEXT>", "a note for whoever comes next (required)")
    .option("--until <TIME>", "when they come back: a date, taken as UTC, or a time with its zone")
    .action(async (names: string[], options: Noting & { until?: string }) => {
      const server = serverOf(program);
      const chosen = await choose(server, names, options, () => true);
      if (!chosen) return;
      // The server refuses the acknowledgement if a problem has worsened after this time, the latest that was shown.
      const seen = chosen
        .map(({ raisedAt }) => raisedAt)
        .sort()
        .at(-1);
      await server.post("/problems/ack", { ids: idsOf(chosen), note: options.reason, until: options.until, seen });
      say("Acknowledged.");
    });

  defineAct("unack", "Put known problems back under Needs attention", "unack rabbit207").action(
    async (names: string[], options: Choosing) => {
      const server = serverOf(program);
      const chosen = await choose(server, names, options, hasBeenRead, "acknowledgement");
      if (!chosen) return;
      await server.post("/problems/unack", { ids: idsOf(chosen) });
      say("No longer known.");
    },
  );

  defineAct(
    "note",
    "Add a note to problems, or report one on a rabbit that has none",
    'note rabbit207 -r "drive arrives Tuesday"',
  )
    .requiredOption("-r, --reason <TEXT>", "the note (required)")
    .action((names: string[], options: Noting) => note(serverOf(program), names, options));

  defineAct(
    "close",
    "Close problems that Warren cannot see mended",
    'close rabbit211:work-failed -r "flashed again by hand"',
  )
    .requiredOption("-r, --reason <TEXT>", "what was done (required)")
    .action(async (names: string[], options: Noting) => {
      const server = serverOf(program);
      // A problem that is named by its full id is sent even if it cannot be closed, as the server's refusal says why.
      const isNamed = ({ id }: Problem) => names.some((name) => name.trim().toLowerCase() === id);
      const fits = (problem: Problem) => isClosable(problem) || isNamed(problem);
      const chosen = await choose(server, names, options, fits, "problem that a person can close");
      if (!chosen) return;
      await server.post("/problems/close", { ids: idsOf(chosen), text: options.reason });
      say("Closed.");
    });
}
