// Checks 20 and 21: what Warren and its reporter do to computes in Flux.
import type { InFlux } from "@/lib/model/flux/flux-view";
import type { FluxCommand } from "@/lib/model/flux/orders";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { History } from "../history";
import { REACTS_WITHIN } from "./holdups";
import type { Site } from "../site";
import type { Job } from "../world/world";

const rabbitOf = (compute: string) => compute.split("-")[0];
const isWarrens = (reason: string | null | undefined) => reason?.startsWith("Warren: ") === true;

export class ComputeChecks {
  /** By compute: when it was drained for a fault that nobody has mended since. */
  readonly #faults = new Map<string, number>();
  /** Computes whose fault drain the reporter undid by accident, with its own, and has yet to put back. */
  readonly #sweptAway = new Set<string>();
  /** Computes that a person has undrained: when the reporter drained each again, or Infinity until it does. */
  readonly #openedByHand = new Map<string, number>();
  readonly #landings: { rabbit: string; at: number }[] = [];
  /**
   * Rabbits whose computes may run jobs while the rabbit is disabled: a roll has ended and left it disabled, or a drain
   * has released the computes to wait for a job that landed late.
   */
  readonly #mayWork = new Set<string>();
  #readAt = -Infinity;
  #ordersAskedAt = -Infinity;

  constructor(
    private readonly history: History,
    private readonly drainOf: (compute: string) => InFlux | undefined,
  ) {}

  /** The reporter has just read the drains from Flux. */
  read = () => void (this.#readAt = this.history.time.now);
  askedForOrders = () => void (this.#ordersAskedAt = this.history.time.now);

  faultFound(compute: string) {
    if (!this.#faults.has(compute) || this.#sweptAway.delete(compute)) this.#faults.set(compute, this.history.time.now);
  }

  undrainedByHand(compute: string) {
    this.#faults.delete(compute);
    this.#openedByHand.set(compute, Infinity);
  }

  /**
   * Excuse: Flux has no conditional undrain, so the reporter can undo a fault drain that came after its read. It then
   * drains the compute again, but only the same process can, so killing it in between loses the fault.
   */
  reporterKilled() {
    for (const compute of this.#sweptAway) this.#faults.delete(compute);
    this.#sweptAway.clear();
  }

  jobLanded({ rabbits }: Job) {
    for (const rabbit of rabbits) this.#landings.push({ rabbit, at: this.history.time.now });
  }

  /**
   * Whether the step should have kept this job off by draining the rabbit's computes. It is excused if the drain was
   * forced, a person let it go on without the computes, or a person undrained the compute.
   */
  wasToKeepOff(job: Job, { rabbit, operation }: Step) {
    const { people } = this.history;
    const isWaived = people.seenBy(operation.reason, rabbit).some(({ code }) => code === "computes-not-drained");
    const wasOpened = job.landedAt < (this.#openedByHand.get(`${rabbit}-compute`) ?? -Infinity) + 5000;
    return (
      job.kind === "container" &&
      operation.request.drainComputes === true &&
      !operation.request.force &&
      !isWaived &&
      !wasOpened
    );
  }

  stepChanged({ holdups }: Site, step: Step, before: Step | null) {
    const { world, time, checks } = this.history;
    const { rabbit, operation, askedForComputes, roll, state } = step;
    if ((roll && state === "done") || (before?.askedForComputes && !askedForComputes)) this.#mayWork.add(rabbit);
    if (!askedForComputes || before?.askedForComputes) return;
    const { action, drainComputes, force, dueBy } = operation.request;
    if (!drainComputes) checks.fail(20, `The ${action} of ${rabbit} drains its computes, which nobody asked for.`);
    // Computes should not sit idle while the drain waits for a job. That is allowed for a forced drain, for one with a
    // deadline, once three jobs have landed, and on a rabbit that has a drain taint already. A job that has only just
    // landed, or that a delayed watch hides, does not count.
    const isBusy = world
      .jobsOn(rabbit)
      .some(({ landedAt }) => holdups.watchedFor(landedAt) > REACTS_WITHIN && time.now - landedAt > 1000);
    const landings = this.#landings.filter(
      (one) => one.rabbit === rabbit && one.at > world.pastOf(rabbit).putBackAt - 30_000,
    ).length;
    if (isBusy && !force && !dueBy && landings < 3 && !world.hasDrain(rabbit))
      checks.fail(20, `The ${action} of ${rabbit} idles its computes while it waits for a job.`);
  }

  /** Called just before the reporter's command takes effect in Flux. */
  carryingOut({ does, computes, reason }: FluxCommand) {
    const { world, time, checks } = this.history;
    for (const compute of computes) {
      if (does === "drain" && this.#openedByHand.has(compute))
        this.#openedByHand.set(compute, Math.min(time.now, this.#openedByHand.get(compute)));
      if (does === "drain" && !isWarrens(reason)) this.#sweptAway.delete(compute);
      if (does !== "undrain" || !computes.every(this.drainOf)) continue;
      const [rabbit, foundAt] = [rabbitOf(compute), this.#faults.get(compute)];
      const past = world.updatePast(rabbit);
      const fail = (words: string) => checks.fail(21, `${compute} was undrained ${words}.`);
      // A fault drain that came after the reporter's read is excused for now: the reporter must drain it again.
      if (foundAt < this.#readAt) fail("with a fault");
      if (foundAt !== undefined) this.#sweptAway.add(compute);
      // Excuse: a change that came after the reporter asked for orders may be newer than the read that they rest on.
      const wasSo = (since: number) => since < this.#ordersAskedAt;
      if (world.copiedReport(rabbit).lostLinks.has(compute) && wasSo(past.changedAt)) fail("with no link");
      const isOut = world.hasDrain(rabbit) || (world.isDisabled(rabbit) && !this.#mayWork.has(rabbit));
      if (isOut && wasSo(past.takenOutAt)) fail("while its rabbit is out");
    }
  }

  /** Called when the reporter and Flux have been working for a while. */
  atRest(site: Site) {
    const { world, time, checks } = this.history;
    const { operations, database } = site.life;
    for (const rabbit of world.names) {
      const isBack = world.isServing(rabbit) && world.readsReady(rabbit) && !world.isWithheld(rabbit);
      const isAtRest = time.now - world.pastOf(rabbit).changedAt > 15_000 && operations.activeOn(rabbit).length === 0;
      const isWell =
        world.faults.on(rabbit).length === 0 &&
        !site.life.feed.row(rabbit)?.problems.some(({ harm }) => harm === "stops-jobs");
      for (const compute of world.hardwareOf(rabbit).computes) {
        const drain = this.drainOf(compute);
        if (this.#faults.has(compute) && !drain) checks.fail(21, `${compute} is in use with a fault.`);
        if (isBack && isAtRest && isWell && isWarrens(drain?.reason))
          checks.fail(21, `${compute} is still drained in Warren's name, with its rabbit back in service.`);
        const sql = "SELECT 1 FROM audit WHERE action = 'drain-computes' AND rabbit = ?";
        if (isWarrens(drain?.reason) && isAtRest && database.all(sql, [rabbit]).length === 0)
          checks.fail(5, `The drain of ${compute} is not on record.`);
      }
    }
  }
}
