// Watches an operation until there is something to tell: its end, or that it needs a person.
import { groupBy, present } from "@/lib/common/collections";
import { sleep, systemClock } from "@/lib/common/clock";
import { duration, messageOf } from "@/lib/common/words";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { OperationView, StepView } from "@/lib/maintenance/operations/views";
import type { WorkerCall } from "@/lib/maintenance/rolls/worker-calls";
import { EXIT, Stop } from "@/lib/client/exit";
import { type Formatted, printHostlist } from "@/lib/client/output/listing";
import { PowerOffWatch } from "./power-off";
import { byHostlist } from "@/lib/client/output/preview";
import type { Server } from "@/lib/client/server";
import { type TerminalLine, print, printJson, progress, say, type TerminalTone } from "@/lib/client/output/terminal";

export type Following = Formatted & { wait?: boolean; timeout?: number };

/** Does a roll's work beside the waiting. */
export type RollClient = {
  /** One of its commands runs, or has a result that Warren has yet to get. */
  readonly busy: boolean;
  /** The same in a sentence, for when it leaves. */
  whatIsLeft(): string | null;
  hasBegun(operation: OperationView): boolean;
  turn(terms: Pick<WorkerCall, "takes" | "wait" | "isLeaving">): Promise<OperationView>;
};

/** Without --wait, how long to stay for the first writes, so that one that fails at once is heard of. */
const STAY_FOR_WRITES = 10_000;
/** Warren may be restarting, and picks its operations up again. */
const MOST_OUTAGE = 60_000;
const [FIRST_PAUSE, LONGEST_PAUSE] = [25, 1000];

const TONES: Partial<Record<StepView["state"], TerminalTone>> = {
  done: "green",
  failed: "red",
  "needs-answer": "yellow",
};

export const pathOf = (id: string, rest = "") => `/operations/${encodeURIComponent(id.trim())}${rest}`;

export const stateText = (state: StepView["state"]) => (state === "needs-answer" ? "needs an answer" : state);

export const stepLines = (steps: StepView[]): TerminalLine[] =>
  byHostlist(steps, ({ state, message }) => state + message).map(({ rabbits, state, message }) => [
    `${rabbits}: `,
    { text: stateText(state), tone: TONES[state] },
    `. ${message ?? ""}`,
  ]);

/** Why waiting longer is of no use, or null. */
function verdictOn({ id, paused, client, run, approval, actor }: OperationView, steps: StepView[]): Stop | null {
  const count = (state: StepView["state"]) => steps.filter((step) => step.state === state).length;
  const from = approval ? ` from someone other than ${actor}` : "";
  const takeUp = client && !run ? `, and then warren roll --resume ${id} --exec …` : "";
  if (count("needs-answer") > 0) return new Stop("refused", `It needs an answer${from}: warren answer ${id}${takeUp}`);
  if (steps.some(isUnfinished)) {
    const why = paused?.why ?? "Warren stopped it.";
    return paused?.by === null ? new Stop("failed", `${why} To go on: warren resume ${id}${takeUp}`) : null;
  }
  if (count("done") === steps.length) return new Stop("done", "Done.");
  return new Stop("failed", `Not all of it was done: ${tally(steps)}.`);
}

const tally = (steps: StepView[]) =>
  [...groupBy(steps, ({ state }) => state)]
    .map(([state, same]) => `${same.length} ${state === "needs-answer" ? "with a question" : state}`)
    .join(", ");

export function printOperation(operation: OperationView, { output }: Formatted): void {
  if (output === "json") printJson(operation);
  if (output === "hostlist") printHostlist(operation.rabbits.map(({ name }) => name));
}

export const wantsToWait = ({ wait, timeout }: Following) => wait === true || timeout !== undefined;

/** Returns a function that says what has changed since its last call. */
function newsTeller() {
  const told = new Map<string, string>();
  const wordsOf = ({ state, message }: StepView) => `${state} ${message}`;
  return (steps: StepView[]) => {
    const news = steps.filter((step) => step.state !== "running" && told.get(step.name) !== wordsOf(step));
    for (const step of news) told.set(step.name, wordsOf(step));
    say(...stepLines(news));
  };
}

/** From then on the roll takes no more rabbits out. If Warren cannot be told, it notices within seconds. */
const sayFarewell = (client: RollClient | undefined) =>
  Promise.allSettled([
    client &&
      Promise.race([client.turn({ takes: "none", wait: 0, isLeaving: true }), sleep(systemClock, LONGEST_PAUSE)]),
  ]);

async function followToItsEnd(server: Server, id: string, options: Following, client?: RollClient): Promise<void> {
  const waits = wantsToWait(options) || client !== undefined;
  const goesOn = `The operation goes on. To follow it: warren ${client ? `roll --resume ${id} --exec …` : `operation ${id} --wait`}`;
  const [powerOff, tellNews, started] = [new PowerOffWatch(server), newsTeller(), systemClock.elapsed()];
  const elapsed = () => systemClock.elapsed() - started;
  const isOutOfTime = () => elapsed() > (options.timeout ?? Infinity);
  /** Once set, no more work starts, and the client leaves when its own commands have ended. */
  let leaving: Stop | undefined;

  process.on("SIGINT", () => {
    const isFinal = leaving?.why === "interrupted" || !client?.busy;
    leaving = new Stop("interrupted", `Stopped waiting. ${goesOn}`);
    if (!isFinal) return say("Waiting for the commands that run. Press Ctrl-C again to leave them running.");
    say(...present([leaving.message, client?.whatIsLeft()]));
    void sayFarewell(client).then(() => process.exit(EXIT.interrupted));
  });

  /** The roll has stopped or needs a person. No more rabbits go out, and those that have begun are finished. */
  let finishing = false;
  let pause = FIRST_PAUSE;

  /** Resolves to the way to end, or to null for another look. */
  async function look(): Promise<Stop | null> {
    const takes = leaving ? "none" : finishing ? "those out" : "any";
    const operation = await (client?.turn({ takes, wait: pause }) ?? server.get<OperationView>(pathOf(id)));
    const steps = waits ? await powerOff.stepsOf(operation) : operation.rabbits;
    const hasStayed = !waits && (operation.state !== "running" || elapsed() > STAY_FOR_WRITES);
    const ending = leaving ?? verdictOn(operation, steps) ?? (hasStayed ? new Stop("done", goesOn) : null);
    tellNews(steps);
    if (ending && !finishing) pause = FIRST_PAUSE;
    finishing = ending !== null;
    // Until Warren has heard that this client takes no more, another rabbit can go out.
    const isAtWork = client && (takes === "any" || client.busy || (!leaving && client.hasBegun(operation)));
    if (ending && (!isAtWork || isOutOfTime())) {
      printOperation(operation, options);
      return ending;
    }
    progress(`${duration(elapsed())}: ${tally(steps)}`);
    return null;
  }

  if (!options.output) print([id]);
  for (let heardAt = 0; ; pause = Math.min(LONGEST_PAUSE, pause * 1.5)) {
    if (isOutOfTime()) leaving ??= new Stop("failed", `The time is up. ${goesOn}`);
    try {
      const ending = await look();
      heardAt = elapsed();
      if (ending?.why === "done") return say(ending.message);
      if (ending) throw ending;
      // A client has had its pause in waiting for work.
      if (client) continue;
    } catch (error) {
      if (!(error instanceof Stop) || error.why !== "unreachable") throw error;
      const hasGivenUp = leaving || !waits || elapsed() - heardAt > MOST_OUTAGE;
      if (hasGivenUp && (!client?.busy || isOutOfTime())) throw new Stop("unreachable", `${error.message} ${goesOn}`);
      progress(`${error.message} Trying again.`);
    }
    await sleep(systemClock, pause);
  }
}

/** Whatever ends the waiting, it says which commands it leaves running. */
export async function follow(server: Server, id: string, options: Following, client?: RollClient): Promise<void> {
  try {
    await followToItsEnd(server, id, options, client);
  } catch (error) {
    const left = client?.whatIsLeft();
    throw left ? new Stop(error instanceof Stop ? error.why : "failed", `${messageOf(error)} ${left}`) : error;
  } finally {
    await sayFarewell(client);
  }
}
