// Follows an operation and prints its progress, until it ends or needs a person. For `roll --exec`, the same loop also
// drives the client that runs the roll's commands.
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

/** Runs a roll's commands on this host while the roll is being followed. */
export type RollClient = {
  /** True while one of its commands is running, or has a result that the server has not received. */
  readonly busy: boolean;
  /** A sentence on those commands, to print when the client exits. Null if there are none. */
  whatIsLeft(): string | null;
  /** Whether a rabbit is partway through the roll, so that the client should stay for it. */
  hasBegun(operation: OperationView): boolean;
  /** Makes one call to the server, starts the commands that it allows, and resolves to the roll as it is now. */
  turn(terms: Pick<WorkerCall, "takes" | "wait" | "isLeaving">): Promise<OperationView>;
};

/** Without --wait, how long to stay while the first writes are made, so that an immediate failure is still reported. */
const STAY_FOR_WRITES = 10_000;
/** How long to keep trying while Warren cannot be reached. It may be restarting, and then continues its operations. */
const MOST_UNREACHABLE_FOR = 60_000;
/** The pause between polls grows from the first to the longest. */
const FIRST_PAUSE = 25;
const LONGEST_PAUSE = 1000;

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

/** How the command ends, if the operation is over or needs a person. Null while there is reason to go on waiting. */
function verdictOn({ id, paused, client, run, approval, actor }: OperationView, steps: StepView[]): Stop | null {
  const count = (state: StepView["state"]) => steps.filter((step) => step.state === state).length;
  const from = approval ? ` from someone other than ${actor}` : "";
  const takeUp = client && !run ? `, and then warren roll --resume ${id} --exec …` : "";
  if (count("needs-answer") > 0) return new Stop("refused", `It needs an answer${from}: warren answer ${id}${takeUp}`);
  if (steps.some(isUnfinished)) {
    // `by` is null where Warren paused it itself, as after a failure. A pause by a person is waited out.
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

/** Returns a function that prints the steps whose state or message has changed since its last call. */
function changePrinter() {
  const printed = new Map<string, string>();
  const wordsOf = ({ state, message }: StepView) => `${state} ${message}`;
  return (steps: StepView[]) => {
    const changed = steps.filter((step) => step.state !== "running" && printed.get(step.name) !== wordsOf(step));
    for (const step of changed) printed.set(step.name, wordsOf(step));
    say(...stepLines(changed));
  };
}

/**
 * Tells the server that the client is leaving, so that the roll takes no more rabbits out. A failure is ignored, as the
 * server notices the client's absence within seconds anyway.
 */
const sayFarewell = (client: RollClient | undefined) =>
  Promise.allSettled([
    client &&
      Promise.race([client.turn({ takes: "none", wait: 0, isLeaving: true }), sleep(systemClock, LONGEST_PAUSE)]),
  ]);

async function followToItsEnd(server: Server, id: string, options: Following, client?: RollClient): Promise<void> {
  const waits = wantsToWait(options) || client !== undefined;
  const goesOn = `The operation goes on. To follow it: warren ${client ? `roll --resume ${id} --exec …` : `operation ${id} --wait`}`;
  const powerOff = new PowerOffWatch(server);
  const printChanges = changePrinter();
  const started = systemClock.elapsed();
  const elapsed = () => systemClock.elapsed() - started;
  const isOutOfTime = () => elapsed() > (options.timeout ?? Infinity);
  /** Set by Ctrl-C or by the timeout. No more commands start, and the client exits when its running ones have ended. */
  let leaving: Stop | undefined;

  process.on("SIGINT", () => {
    const isFinal = leaving?.why === "interrupted" || !client?.busy;
    leaving = new Stop("interrupted", `Stopped waiting. ${goesOn}`);
    if (!isFinal) return say("Waiting for the commands that run. Press Ctrl-C again to leave them running.");
    say(...present([leaving.message, client?.whatIsLeft()]));
    void sayFarewell(client).then(() => process.exit(EXIT.interrupted));
  });

  /** The last poll found a reason to end. No more rabbits go out, but the work on those that are out is finished. */
  let finishing = false;
  let pause = FIRST_PAUSE;

  /** Which rabbits the client still accepts work on. */
  function workAccepted(): WorkerCall["takes"] {
    if (leaving) return "none";
    return finishing ? "those out" : "any";
  }

  /** Fetches the operation once. Resolves to how the command ends, or to null if it must poll again. */
  async function poll(): Promise<Stop | null> {
    const takes = workAccepted();
    const operation = await (client?.turn({ takes, wait: pause }) ?? server.get<OperationView>(pathOf(id)));
    const steps = waits ? await powerOff.stepsOf(operation) : operation.rabbits;
    const hasStayedLongEnough = !waits && (operation.state !== "running" || elapsed() > STAY_FOR_WRITES);
    const ending = leaving ?? verdictOn(operation, steps) ?? (hasStayedLongEnough ? new Stop("done", goesOn) : null);
    printChanges(steps);
    if (ending && !finishing) pause = FIRST_PAUSE;
    finishing = ending !== null;
    // After a call with "any" the client must call once more: until the server hears that it accepts no new rabbits,
    // the roll can take another one out, which would be left with nobody to work on it.
    const isAtWork = client && (takes === "any" || client.busy || (!leaving && client.hasBegun(operation)));
    if (ending && (!isAtWork || isOutOfTime())) {
      printOperation(operation, options);
      return ending;
    }
    progress(`${duration(elapsed())}: ${tally(steps)}`);
    return null;
  }

  if (!options.output) print([id]);
  for (let lastReplyAt = 0; ; pause = Math.min(LONGEST_PAUSE, pause * 1.5)) {
    if (isOutOfTime()) leaving ??= new Stop("failed", `The time is up. ${goesOn}`);
    try {
      const ending = await poll();
      lastReplyAt = elapsed();
      if (ending?.why === "done") return say(ending.message);
      if (ending) throw ending;
      // A roll's client needs no sleep here, as the server held its call open for `pause`.
      if (client) continue;
    } catch (error) {
      if (!(error instanceof Stop) || error.why !== "unreachable") throw error;
      const hasGivenUp = leaving || !waits || elapsed() - lastReplyAt > MOST_UNREACHABLE_FOR;
      if (hasGivenUp && (!client?.busy || isOutOfTime())) throw new Stop("unreachable", `${error.message} ${goesOn}`);
      progress(`${error.message} Trying again.`);
    }
    await sleep(systemClock, pause);
  }
}

/** Follows the operation. If that ends in an error, the message also names the commands that are left running. */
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
