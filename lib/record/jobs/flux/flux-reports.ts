// Keeps Flux's last report for as long as it can be believed.
import { EventEmitter } from "node:events";
import type * as z from "zod";
import { dequal } from "dequal";
import { type Clock, isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import type { FluxView } from "@/lib/model/flux/flux-view";
import { computesIn, type FluxReport, jobsIn, viewOf } from "./flux-report";
import type { fluxStatusSchema } from "./flux-status-schemas";

const BELIEVED_FOR = 60_000;
/** Allowed for the report's way from the reporter, which it cannot count itself. */
const ON_ITS_WAY = 250;

export type FluxStatus = z.infer<typeof fluxStatusSchema>;

const FIX = "Check WARREN_SERVER, and that flux reaches the system instance.";
const otherCluster = () => new Refusal(409, "other-cluster", `This Flux has none of the fleet's computes. ${FIX}`);
const otherInstance = () =>
  new Refusal(409, "other-instance", `Another Flux is reporting, with more of the fleet's computes. ${FIX}`);

type Events = {
  report: [before: FluxView | null];
  /** The view shows what Warren has done to these rabbits' computes. */
  caughtUp: [rabbits: string[]];
};

export class FluxReports extends EventEmitter<Events> {
  view: FluxView | null = null;
  /** On the monotonic clock. A job that existed before this, and is not in the view, has ended. */
  readAt = -Infinity;
  /** Since this start. */
  hasReported = false;
  #heardAt: number | null = null;
  #nodes: FluxReport["nodes"] = [];
  #cancelExpiry = () => {};
  /** By rabbit: when Warren last heard of a change of its own to the computes, until a later report is in. */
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

  /** For a silence that began before this start. Null says that no reporter is expected any more. */
  resumeSilence(heardAt: number | null): void {
    this.#heardAt = heardAt;
    this.#set(null);
  }

  /** A reporter was there before this start, and gets as long to be heard again as any report is believed. */
  expectReport(): void {
    const startedAt = this.clock.now();
    this.#cancelExpiry = this.clock.after(BELIEVED_FOR, () => this.resumeSilence(startedAt));
  }

  take(report: FluxReport): void {
    const readAt = this.clock.elapsed() - report.took - ON_ITS_WAY;
    if (report.took >= BELIEVED_FOR || (this.view && readAt < this.readAt)) return;
    // The same map tells listeners that no compute has changed.
    const computes = this.view && dequal(report.nodes, this.#nodes) ? this.view.computes : computesIn(report);
    const view = viewOf(report, { jobs: jobsIn(report), computes });
    if (computes !== this.view?.computes) this.#refuseStranger(view);
    [this.readAt, this.#heardAt, this.#nodes] = [readAt, this.clock.now(), report.nodes];
    this.hasReported = true;
    this.#cancelExpiry();
    this.#cancelExpiry = this.clock.after(BELIEVED_FOR - report.took, () => this.#set(null));
    this.#set(view);
    const caughtUp = [...this.#changedAt].flatMap(([rabbit, at]) => (at < readAt + ON_ITS_WAY ? rabbit : []));
    for (const rabbit of caughtUp) this.#changedAt.delete(rabbit);
    if (caughtUp.length > 0) this.emit("caughtUp", caughtUp);
  }

  expectChangeOn(rabbit: string): void {
    this.#changedAt.set(rabbit, this.clock.elapsed());
  }

  /** The view may still show computes as drained that Warren has had undrained. */
  lagsOn(rabbit: string): boolean {
    return this.#changedAt.has(rabbit);
  }

  /** Any other Flux would find no compute left to drain, and report them all as drained. */
  refuseOtherThanSystem(hosts: string[]): void {
    const count = hosts.filter(this.isOfFleet).length;
    if (count === 0) throw otherCluster();
    if (this.view && count < this.#covered(this.view)) throw otherInstance();
  }

  #covered({ computes }: FluxView): number {
    return [...computes.keys()].filter(this.isOfFleet).length;
  }

  /** Any other Flux knows none of the fleet's jobs, and would have them all called abandoned. */
  #refuseStranger(view: FluxView): void {
    const [count, live] = [this.#covered(view), this.view];
    if (count === 0) throw otherCluster();
    // The system's own instance can lose computes, but then it keeps its jobs.
    if (live && count < this.#covered(live) && ![...view.jobs.keys()].some((id) => live.jobs.has(id)))
      throw otherInstance();
  }

  #set(view: FluxView | null): void {
    const before = this.view;
    this.view = view;
    this.emit("report", before);
  }
}
