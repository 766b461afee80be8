// A host that runs the real worker: as `warren worker`, or as `roll --exec` for one roll. The worker can be killed. Its
// scripts and its files on them (its runs) survive that, but a reboot of the host loses the results of running scripts.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { type RunProgress, type Run, type Runs, Worker } from "@/lib/client/worker/worker";
import type { Operation } from "@/lib/maintenance/operations/operation";
import { takeWorkerCall, type WorkerCall } from "@/lib/maintenance/rolls/worker-calls";
import { callWarren, keepTurning } from "../world/agent-line";
import type { History } from "../history";
import { callerFor } from "./people";
import type { Site } from "../site";

export const COMMAND = "update";
const LONGEST = 60_000;

type Script = (rabbit: string, exit: (outcome: "done" | "failed") => void) => void;

export class RollClient {
  alive = false;
  /** The rabbits whose script has begun, and has yet to exit. */
  readonly running = new Set<string>();
  /** By operation and rabbit, for each script that has begun: how it ended, or null if the host does not know. */
  readonly #results = new Map<string, "done" | "failed" | null>();
  /** By claim: what the worker keeps on the host's disk. */
  readonly #kept = new Map<string, { run: Run; progress: RunProgress }>();
  #calls = 0;
  #heardAt: number | undefined;

  /** With no `operation` it is a `warren worker`, which offers its command to every roll. */
  constructor(
    private readonly history: History,
    private readonly site: Site,
    private readonly operation: Operation | null,
    private readonly script: Script,
  ) {}

  /** The latest time at which Warren can have heard from this client. */
  get heardAt() {
    return this.#calls > 0 ? this.history.time.now : this.#heardAt;
  }

  start(livesFor = Infinity) {
    const { time, tell, dice } = this.history;
    if (this.alive) return;
    tell("A roll's client starts");
    this.alive = true;
    const diesAt = time.now + livesFor;
    const lives = () => time.now < diesAt && !this.#isOver();
    // Sometimes a second copy runs too, until the first is killed. It does not take over runs that are left on disk.
    if (livesFor < Infinity && dice.chance(0.3)) void this.#work("twin", lives);
    void this.#work("first", lives).then(() => {
      this.alive = false;
      if (time.now < diesAt) return;
      tell("A roll's client is killed");
      if (dice.chance(0.3)) this.#reboot();
      if (dice.chance(0.5)) time.after(dice.pick([500, 8000]), () => this.start());
    });
  }

  /** Whether its roll has finished and no run, of either copy, has anything left to report. */
  #isOver() {
    const steps = this.operation && this.site.life?.operations.stepsOf(this.operation.id);
    return (
      Boolean(steps) &&
      !steps.some(isUnfinished) &&
      [...this.#kept.values()].every(({ progress }) => progress.state === "unknown")
    );
  }

  #reboot() {
    this.history.tell("Its host reboots, and loses what it knew of the scripts that run");
    for (const kept of this.#kept.values()) if (kept.progress.state === "running") kept.progress = { state: "unknown" };
  }

  #work(name: string, lives: () => boolean) {
    const { history, site, operation } = this;
    const { time, dice } = history;
    const clock = {
      now: () => time.now,
      elapsed: () => time.now,
      after: (delay: number, run: () => void) => time.after(delay, run),
    };
    const identity = {
      name,
      host: name,
      instance: dice.id(),
      commands: operation ? [] : [COMMAND],
      operation: operation?.id,
    };
    const call = async (given: WorkerCall) => {
      this.#calls++;
      const reply = await callWarren(history, site, (to) => takeWorkerCall(to, callerFor("alice"), given)).finally(
        () => {
          this.#calls--;
          this.#heardAt = time.now;
        },
      );
      // A worker that is killed does nothing with the reply.
      return lives() ? reply : { offers: [], begin: [], drop: [] };
    };
    const worker = new Worker({ identity, runs: this.#runs(name === "first"), clock, call });
    return keepTurning(history, site, lives, () => worker.turn({ takes: "any", wait: 4000 }));
  }

  #runs(takesLeftOvers: boolean): Runs {
    const progressOf = ({ claim }: Run) => this.#kept.get(claim)?.progress ?? { state: "unknown" };
    const decide = (run: Run, state: "running" | "withdrawn") =>
      progressOf(run).state === "claiming" && this.#kept.set(run.claim, { run, progress: { state } });
    return {
      leftOver: () => (takesLeftOvers ? [...this.#kept.values()].map(({ run }) => run) : []),
      add: (offer) => {
        const run = { ...offer, claim: this.history.dice.id(), output: "log", longest: LONGEST };
        this.#kept.set(run.claim, { run, progress: { state: "claiming" } });
        return run;
      },
      begin: (run, _computes, onEnd) => decide(run, "running") && this.#runScript(run, onEnd),
      withdraw: (run) => decide(run, "withdrawn"),
      progressOf,
      forget: ({ claim }) => this.#kept.delete(claim),
    };
  }

  #runScript({ claim, operation, rabbit }: Run, onEnd: () => void) {
    const { tell, checks } = this.history;
    const key = `${operation} ${rabbit}`;
    if (this.#results.has(key)) checks.fail(8, `The script ran twice for ${rabbit}.`);
    tell(`The script begins for ${rabbit}`);
    this.#results.set(key, null);
    this.running.add(rabbit);
    this.script(rabbit, (outcome) => {
      tell(`The script for ${rabbit} exits: ${outcome}`);
      this.running.delete(rabbit);
      if (outcome === "done") checks.rolls.workReported(operation, rabbit);
      const kept = this.#kept.get(claim);
      if (kept?.progress.state !== "running") return;
      kept.progress = { state: outcome };
      this.#results.set(key, outcome);
      onEnd();
    });
  }

  /** Every known result must have reached Warren if a worker is alive, and a person must be asked about the others. */
  atRest() {
    const { checks } = this.history;
    const { operations, problems } = this.site.life;
    for (const [key, result] of this.#results) {
      const [id, rabbit] = key.split(" ");
      const step = operations.stepsOf(id).find((one) => one.rabbit === rabbit);
      if (step.refused || this.running.has(rabbit)) continue;
      const isAsked = problems
        .ofRabbit(rabbit)
        .some(({ code }) => code === "work-unknown" || code === "work-unreported");
      if (!step.report && !isAsked)
        checks.fail(8, `The script for ${rabbit} has ended, and neither its result nor a question is there.`);
      if (result && this.alive && !step.report)
        checks.fail(8, `The result of the script for ${rabbit} was never reported.`);
      if (result === "done" && step.report === "failed" && !checks.rolls.reportedByHand.has(key))
        checks.fail(8, `The script for ${rabbit} went well, and is said to have failed.`);
    }
  }
}
