// What is really wrong with each rabbit, and whether the cluster's objects show it.
import { DRIVE_FLOOR, FITTED_DRIVES, type Report } from "./hardware";
import type { Time } from "./time";
import type { World } from "./world";

/** "floor" is too few working drives to allocate, and "failed" is NNF's status Failed for the whole rabbit. */
export type FaultKind =
  | "drive"
  | "floor"
  | "link"
  | "failed"
  | "no-manager"
  | "crash-loop"
  | "taint"
  | "down"
  | "fenced";

export type Fault = {
  rabbit: string;
  kind: FaultKind;
  /** The slot or the compute. */
  part: string;
  from: number;
  until: number | null;
  /** When the cluster's objects first showed it. A drain or a power-off can keep them from ever doing so. */
  shownAt: number | null;
  /** Since when Warren has had no excuse to miss it: the objects show it, are current, and no drain explains it. */
  inSightSince: number | null;
  hasBeenInSight?: boolean;
};

type FaultNow = Pick<Fault, "kind" | "part"> & { isShown: boolean; isInSight: boolean };

/** A single dead drive or lost link leaves the rabbit able to run jobs. */
export const stopsJobs = ({ kind }: Fault) => kind !== "drive" && kind !== "link";
const isBelowFloor = ({ dead }: Pick<Report, "dead">) => FITTED_DRIVES - dead.size < DRIVE_FLOOR;

function faultsNowOn(world: World, name: string): FaultNow[] {
  const hardware = world.hardwareOf(name);
  const copied = world.copiedReport(name);
  const isUp = world.isUp(name);
  const isReporting = world.isReporting(name);
  const isTainted = world.hasForeignTaint(name);
  // Missing or crashing pods are a sign of a fault only if nothing else is keeping them off the rabbit.
  const podsShow = isUp && !world.hasDrain(name) && !isTainted;
  const found: FaultNow[] = [];
  const add = (kind: FaultKind, isShown: boolean, isClear: boolean, part = "") =>
    found.push({ kind, part, isShown, isInSight: isShown && isClear });

  for (const slot of hardware.dead.keys()) add("drive", copied.dead.has(slot), isReporting, String(slot));
  for (const compute of hardware.lostLinks) add("link", copied.lostLinks.has(compute), isReporting, compute);
  if (isBelowFloor(hardware)) add("floor", isBelowFloor(hardware.report), isReporting);
  if (hardware.status === "Failed")
    add("failed", world.store.raw("nnfnodes", name).status.status === "Failed", isReporting);
  if (hardware.manager === "gone") add("no-manager", !world.manager(name), podsShow);
  if (hardware.manager === "crashing")
    add("crash-loop", Boolean(world.manager(name)) && !world.pods.isReady(name), podsShow);
  if (isTainted) add("taint", true, isUp && !world.hasDrain(name));
  // A rabbit that is out and has no job may have been switched off on purpose.
  if (!isUp) add("down", true, !world.isWithheld(name) || world.jobsOn(name).length > 0);
  if (world.isFenced(name) || world.storage(name).status.rebootRequired) add("fenced", true, true);
  return found;
}

export class RabbitFaults {
  readonly all: Fault[] = [];
  /** Called after each change to a rabbit or its jobs. */
  onChange = (_rabbit: string) => {};

  constructor(
    private readonly world: World,
    private readonly time: Time,
  ) {}

  /** The faults that the rabbit has now. */
  on = (rabbit: string) => this.all.filter((fault) => fault.rabbit === rabbit && fault.until === null);

  update(rabbit: string) {
    const { now } = this.time;
    const left = new Set(this.on(rabbit));
    for (const { kind, part, isShown, isInSight } of faultsNowOn(this.world, rabbit)) {
      let fault = [...left].find((one) => one.kind === kind && one.part === part);
      if (fault) left.delete(fault);
      else {
        fault = { rabbit, kind, part, from: now, until: null, shownAt: null, inSightSince: null };
        this.all.push(fault);
      }
      if (isShown) fault.shownAt ??= now;
      // Once the fence is gone from the NnfNode, only the Storage's `rebootRequired` shows it.
      if (kind === "fenced" && !this.world.isFenced(rabbit)) fault.shownAt = this.world.pastOf(rabbit).flaggedAt;
      fault.hasBeenInSight ||= isInSight;
      fault.inSightSince = isInSight ? (fault.inSightSince ?? now) : null;
    }
    for (const fault of left) fault.until = now;
    this.onChange(rabbit);
  }
}
