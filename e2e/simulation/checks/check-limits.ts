// Check 2: the limits on how many rabbits may be out, who gets a free slot first, and the pause between drains.
// A slot is one of the places that a limit allows: a limit of two has two slots.
import type { Step } from "@/lib/maintenance/operations/operation";
import { TAKES_OUT } from "./check-rolls";
import type { Applied, Sent } from "./check-writes";
import type { History } from "../history";
import type { Site } from "../site";
import type { Past } from "../world/world";

/**
 * When the rabbit was last out in such a way that this write needs no slot. A cordon is enough only for another cordon,
 * since Flux ignores it.
 */
const neededNoSlotUntil = (past: Past, what: string) => (what === "cordon" ? past.outUntil : past.lostToFluxUntil);

export class LimitChecks {
  /** By site and step: the steps whose rabbit was out already when they were created. */
  readonly #beganOut = new Set<string>();
  /** By site and step: when it first sent a write that takes its rabbit out. */
  readonly #firstSentAt = new Map<string, number>();
  /** Each time that a rabbit took a slot in a group, with the others that were out then. */
  readonly #slots: { rabbit: string; countedAt: number; names: string[]; most: number; others: string[] }[] = [];

  constructor(
    private readonly history: History,
    private readonly applied: readonly Applied[],
  ) {}

  /** A rule has no preview and goes by the cache, so a delayed watch excuses taking a rabbit to be still out. */
  stepBegan(site: Site, { id, rabbit, operation }: Step) {
    const { world } = this.history;
    if (!world.past.has(rabbit)) return;
    const outUntil = neededNoSlotUntil(world.updatePast(rabbit), operation.request.action);
    if (site.holdups.watchedFor(outUntil) < 100) this.#beganOut.add(`${site.name} ${id}`);
  }

  sent(site: Site, { id }: Step, what: string) {
    const key = `${site.name} ${id}`;
    if (!this.#firstSentAt.has(key) && TAKES_OUT.includes(what)) this.#firstSentAt.set(key, this.history.time.now);
  }

  /** `past` and `wasHeld` describe the rabbit just before the write was applied. */
  checkLimits({ site, step, what, at, countedAt }: Sent, past: Past, wasHeld: boolean) {
    const { world, people, checks, groups } = this.history;
    const { rabbit, operation } = step;
    // A step of a rule has no preview, and so no `shown`.
    const shown = people.asked.get(operation.reason ?? "")?.plan.rabbits.find(({ name }) => name === rabbit);
    const tookItOut =
      this.applied.some((write) => write.site === site && write.step === step.id && write.limited) ||
      step.made.some(({ kind, unsure }) => unsure && TAKES_OUT.includes(kind));
    const knownOut = tookItOut || (shown ? shown.out : this.#beganOut.has(`${site.name} ${step.id}`));
    const isRecent = (time: number) => time >= countedAt || site.holdups.tooLateToKnow(time, at);
    // A rabbit that is out already needs no slot. Nor does one that came back too late for Warren to know.
    const wasStillOut = knownOut && isRecent(neededNoSlotUntil(past, what));
    if (wasStillOut && (shown || wasHeld || isRecent(world.pastOf(rabbit).putBackAt))) return;

    // When a rule acts on a rabbit that is out already, only the rabbits that a Warren took out count against it.
    const countsOnlyWarrens = knownOut && !shown;
    // Excuse: a rabbit that a fault or another tool took out after Warren had counted. One that any Warren took out
    // is never excused, since the Lease lets Warrens take turns.
    const counts = (name: string) => {
      // This write's rabbit, if it is cordoned, counts as out already. It adds only to the number that Flux has lost.
      const outSince = world.updatePast(name)[isRecent(past.cordonedUntil) ? "lostToFluxSince" : "outSince"];
      if (outSince === null || (countsOnlyWarrens && !world.isHeld(name))) return false;
      // A fault after the count stays excused even if a Warren then disables that rabbit: this write was on its way.
      const isTooLate = (write: Applied) => write.wasOut && write.at > at && outSince >= countedAt;
      const byWarren = this.applied.some(
        (write) =>
          write.rabbit === name &&
          write.limited &&
          !isTooLate(write) &&
          write.at >= outSince &&
          write.at > world.pastOf(name).putBackAt,
      );
      return byWarren || (outSince < Math.min(countedAt, at) && !countsOnlyWarrens);
    };
    for (const { names, most } of groups.filter((group) => group.names.includes(rabbit))) {
      const others = names.filter((name) => name !== rabbit && counts(name));
      this.#slots.push({ rabbit, countedAt, names, most, others });
      if (others.length >= most)
        checks.fail(2, `${rabbit} went out beside ${others.join(" and ")}, under a limit of ${most}.`);
      else if (at - past.outUntil > 1000 && !knownOut) this.#checkIdleFirst(site, step);
    }
  }

  /** Any count that was made while this write was on its way had to keep a slot free for it. */
  checkSlotWasKept({ step: { rabbit }, at }: Sent) {
    const { world, checks } = this.history;
    for (const slot of this.#slots) {
      if (slot.countedAt <= at || slot.rabbit === rabbit || !slot.names.includes(rabbit)) continue;
      const others = slot.others.filter((name) => name !== rabbit);
      if (others.length + 1 >= slot.most && [slot.rabbit, ...others].every(world.isOut))
        checks.fail(2, `${slot.rabbit} took the slot of ${rabbit}, whose write was on its way.`);
    }
  }

  /** Within an operation and a rack, a rabbit with no job must get a slot before one that has a job. */
  #checkIdleFirst(site: Site, { id, rabbit, operation }: Step) {
    const { world, time, checks } = this.history;
    // Excuse: a job that landed after the first write was sent. That write may still be applied, so it keeps its slot.
    const chosenAt = this.#firstSentAt.get(`${site.name} ${id}`) ?? time.now;
    const steady = (name: string) =>
      chosenAt - world.pastOf(name).jobsChangedAt > 1000 && world.rackOf(name) === world.rackOf(rabbit);
    const isAlone = site.life?.operations.activeOn(rabbit).length === 1;
    if (world.jobsOn(rabbit).length === 0 || !steady(rabbit) || !isAlone) return;
    const idle = site.life?.operations
      .active()
      .find(
        (other) =>
          other.operation.id === operation.id &&
          other.waiting?.on === "slot" &&
          steady(other.rabbit) &&
          world.jobsOn(other.rabbit).length === 0 &&
          time.now - world.updatePast(other.rabbit).outUntil > 1000,
      );
    if (!idle) return;
    // Slots may have come free for both, so look again in a second. By then a holdup, or another rabbit that has gone
    // out, may also explain why the idle one still waits.
    time.after(1000, () => {
      const stillWaits = site.life?.operations.current(idle.id)?.waiting?.on === "slot";
      const undisturbed = world.names.every(
        (name) => name === rabbit || time.now - (world.updatePast(name).outSince ?? -Infinity) > 1500,
      );
      if (stillWaits && undisturbed && !site.holdups.anySince(time.now - 2000))
        checks.fail(2, `The busy ${rabbit} took the slot that the idle ${idle.rabbit} waits for.`);
    });
  }

  checkBuffer({ site, step, at }: Sent) {
    const { drainBuffer, checks, time } = this.history;
    const last = this.applied.findLast(
      (write) => write.site === site && write.what.endsWith("first") && write.limited && write.at <= at,
    );
    // Excuse: a restart together with a clock step. A new process has only the wall-clock time of the last drain.
    const knowable = last && (site.clockError === 0 || last.at > (site.life?.startedAt ?? Infinity));
    if (knowable && time.now - last.at < drainBuffer)
      checks.fail(2, `The drain of ${step.rabbit} started within the drain buffer.`);
  }
}
