// A host with a worker on it: `warren worker`, or `roll --exec` for one roll. The worker is the real one, and can be killed.
// Its runs and their scripts outlive it, though not a reboot of the host.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { type Progress, type Run, type Runs, Worker } from "@/lib/client/worker/worker";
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
  /** By operation and rabbit: how each script that has begun ended, where the host still knows that. */
  readonly #results = new Map<string, "done" | "failed" | null>();
  readonly #kept = new Map<string, { run: Run; progress: Progress }>();
  #calls = 0;
  #heardAt: number | undefined;

  /** With no operation it offers the command to every roll. */
  constructor(
    private readonly history: History,
    private readonly site: Site,
    private readonly operation: Operation | null,
    private readonly script: Script,
  ) {}

  /** When Warren can last have heard from it. */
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
    // A second copy has a folder of its own, and is gone before long.
    if (livesFor < Infinity && dice.chance(0.3)) void this.#work("twin", lives);
    void this.#work("first", lives).then(() => {
      this.alive = false;
      if (time.now < diesAt) return;
      tell("A roll's client is killed");
      if (dice.chance(0.3)) this.#reboot();
      if (dice.chance(0.5)) time.after(dice.pick([500, 8000]), () => this.start());
    });
  }

  /** The twin's runs are seen to as well. */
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
      if (outcome === "done") checks.plans.workReported(operation, rabbit);
      const kept = this.#kept.get(claim);
      if (kept?.progress.state !== "running") return;
      kept.progress = { state: outcome };
      this.#results.set(key, outcome);
      onEnd();
    });
  }

  /** With a worker there, every result that is known has reached Warren, and a person is asked about the rest. */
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
      if (result === "done" && step.report === "failed" && !checks.plans.reportedByHand.has(key))
        checks.fail(8, `The script for ${rabbit} went well, and is said to have failed.`);
    }
  }
}
