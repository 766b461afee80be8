// Keeps the reporter's latest report of Flux's jobs and nodes, and drops it once it is too old to rely on.
import { EventEmitter } from "node:events";
import type * as z from "zod";
import { dequal } from "dequal";
import { type Clock, isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import type { FluxView } from "@/lib/model/flux/flux-view";
import { computesIn, type FluxReport, jobsIn, viewOf } from "./flux-report";
import type { fluxStatusSchema } from "./flux-status-schemas";

const VALID_FOR = 60_000;
/** An allowance for the time that a report takes to reach Warren, which the reporter cannot include in `took`. */
const TRANSIT_TIME = 250;

export type FluxStatus = z.infer<typeof fluxStatusSchema>;

const FIX = "Check WARREN_SERVER, and that flux reaches the system instance.";
const otherCluster = () => new Refusal(409, "other-cluster", `This Flux has none of the fleet's computes. ${FIX}`);
const otherInstance = () =>
  new Refusal(409, "other-instance", `Another Flux is reporting, with more of the fleet's computes. ${FIX}`);

type Events = {
  /** `view` has been replaced, by a new report or by null. */
  report: [before: FluxView | null];
  /** A report has come in that was read after Warren had these rabbits' computes undrained. */
  caughtUp: [rabbits: string[]];
};

export class FluxReports extends EventEmitter<Events> {
  view: FluxView | null = null;
  /**
   * When the report was read from Flux, on the monotonic clock. A job that existed before then, and is not in the
   * report, has ended.
   */
  readAt = -Infinity;
  /** A report has come in since Warren started. */
  hasReported = false;
  #heardAt: number | null = null;
  #nodes: FluxReport["nodes"] = [];
  #cancelExpiry = () => {};
  /** By rabbit: when Warren heard that its computes were undrained. It is kept until a report from after that is in. */
  readonly #changedAt = new Map<string, number>();

  constructor(
    private readonly clock: Clock,
    private readonly isOfFleet: (node: string) => boolean,
  ) {
    super();
  }

  status(): FluxStatus {
    if (this.view) return { state: "live", since: null, partial: this.view.partial };
    return {
      state: this.#heardAt === null ? "none" : "silent",
      since: this.#heardAt === null ? null : isoTime(this.#heardAt),
      partial: false,
    };
  }

  /**
   * Sets when the reporter was last heard, for a silence from before a restart. Null says that none is expected any
   * more.
   */
  resumeSilence(heardAt: number | null): void {
    this.#heardAt = heardAt;
    this.#set(null);
  }

  /** For a site that had a reporter before the restart. It counts as silent unless it reports within `VALID_FOR`. */
  expectReport(): void {
    const startedAt = this.clock.now();
    this.#cancelExpiry = this.clock.after(VALID_FOR, () => this.resumeSilence(startedAt));
  }

  take(report: FluxReport): void {
    const readAt = this.clock.elapsed() - report.took - TRANSIT_TIME;
    const isOlderThanLast = this.view !== null && readAt < this.readAt;
    if (report.took >= VALID_FOR || isOlderThanLast) return;
    // Reuse the map if no compute has changed, since listeners compare it by identity.
    const computes = this.view && dequal(report.nodes, this.#nodes) ? this.view.computes : computesIn(report);
    const view = viewOf(report, { jobs: jobsIn(report), computes });
    if (computes !== this.view?.computes) this.#refuseStranger(view);
    this.readAt = readAt;
    this.#heardAt = this.clock.now();
    this.#nodes = report.nodes;
    this.hasReported = true;
    this.#cancelExpiry();
    this.#cancelExpiry = this.clock.after(VALID_FOR - report.took, () => this.#set(null));
    this.#set(view);
    const caughtUp = [...this.#changedAt].flatMap(([rabbit, at]) => (at < readAt + TRANSIT_TIME ? rabbit : []));
    for (const rabbit of caughtUp) this.#changedAt.delete(rabbit);
    if (caughtUp.length > 0) this.emit("caughtUp", caughtUp);
  }

  /** Warren has had this rabbit's computes undrained, which the current report cannot show yet. */
  expectChangeOn(rabbit: string): void {
    this.#changedAt.set(rabbit, this.clock.elapsed());
  }

  /** The view may still show computes as drained that Warren has had undrained. */
  lagsOn(rabbit: string): boolean {
    return this.#changedAt.has(rabbit);
  }

  /**
   * Throws unless `hosts` are those of Flux's system instance. A reporter on another instance, such as one inside a
   * job, would find no compute to drain, and report them all as drained.
   */
  refuseOtherThanSystem(hosts: string[]): void {
    const count = hosts.filter(this.isOfFleet).length;
    if (count === 0) throw otherCluster();
    if (this.view && count < this.#covered(this.view)) throw otherInstance();
  }

  /** How many of the fleet's computes a report lists. */
  #covered({ computes }: FluxView): number {
    return [...computes.keys()].filter(this.isOfFleet).length;
  }

  /**
   * Throws for a report from another Flux than the system instance. It would list none of the fleet's jobs, and they
   * would all be called abandoned.
   */
  #refuseStranger(view: FluxView): void {
    const count = this.#covered(view);
    if (count === 0) throw otherCluster();
    const current = this.view;
    if (!current || count >= this.#covered(current)) return;
    // The system instance can lose computes too, but it then still has jobs from its last report.
    const sharesAJob = [...view.jobs.keys()].some((id) => current.jobs.has(id));
    if (!sharesAJob) throw otherInstance();
  }

  #set(view: FluxView | null): void {
    const before = this.view;
    this.view = view;
    this.emit("report", before);
  }
}
