// The client of `warren roll --exec`, which can be killed, and the script that it runs for each rabbit.
import { isUnfinished } from "@/lib/actions/progress";
import type { Operation } from "@/lib/operations/operation";
import { attend, reportWork } from "@/lib/rolls/work";
import type { History } from "./history";
import { callerFor } from "./people";
import type { Site } from "./site";

export class RollClient {
  alive = false;
  /** When Warren last heard from it. */
  heardAt: number | undefined;
  /** The rabbits whose script has begun, and has yet to exit. */
  readonly running = new Set<string>();
  readonly #ran = new Set<string>();
  readonly #results = new Map<string, "done" | "failed">();

  constructor(
    private readonly history: History,
    private readonly site: Site,
    private readonly operation: Operation,
    private readonly work: (rabbit: string, exit: (outcome: "done" | "failed") => void) => void,
  ) {}

  start(livesFor = Infinity) {
    const { time, tell } = this.history;
    if (this.alive) return;
    tell("A roll's client starts");
    this.alive = true;
    const diesAt = time.now + livesFor;
    const poll = () => {
      const steps = this.site.life?.maintenance.services.operations.stepsOf(this.operation.id);
      if (time.now > diesAt) tell("A roll's client is killed");
      const isOver = steps && !steps.some(isUnfinished) && this.running.size + this.#results.size === 0;
      if (time.now > diesAt || isOver) return void (this.alive = false);
      this.#look();
      time.after(2000, poll);
    };
    poll();
  }

  /** A refusal, or a crash of Warren, is tried again at the next look. */
  #look() {
    const { time, tell, checks } = this.history;
    const [{ id }, maintenance, caller] = [this.operation, this.site.life?.maintenance, callerFor("alice")];
    if (!maintenance) return;
    attend(maintenance, caller, id, true).then(
      () => (this.heardAt = time.now),
      () => {},
    );
    for (const [rabbit, outcome] of this.#results) {
      reportWork(maintenance, caller, id, { targets: rabbit, outcome }).then(
        () => this.#results.delete(rabbit),
        ({ status, message }) => {
          if (status === 503) return;
          this.#results.delete(rabbit);
          const isDamaged = maintenance.services.operations
            .stepsOf(id)
            .some((step) => step.rabbit === rabbit && step.refused);
          if (!isDamaged) checks.fail(8, `The result of the script for ${rabbit} was refused: ${message}`);
        },
      );
    }
    for (const { rabbit, waiting, workStarted } of maintenance.services.operations.stepsOf(id)) {
      if (waiting?.on !== "work" || workStarted) continue;
      reportWork(maintenance, caller, id, { targets: rabbit, outcome: "started" }).then(
        () => {
          if (this.#ran.has(rabbit)) checks.fail(8, `The script ran twice for ${rabbit}.`);
          tell(`The script begins for ${rabbit}`);
          this.#ran.add(rabbit);
          this.running.add(rabbit);
          this.work(rabbit, (outcome) => {
            tell(`The script for ${rabbit} exits: ${outcome}`);
            this.running.delete(rabbit);
            if (outcome === "done") checks.plans.workReported(id, rabbit);
            this.#results.set(rabbit, outcome);
          });
        },
        () => {},
      );
    }
  }
}
