import { isWithheld } from "@/lib/model/rabbits/condition";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";

/** One job may have been on its way as the rabbit went out. A second shows that they keep coming. */
const KEEP_COMING_FROM = 2;

/** Notices jobs that land on a rabbit's computes although the rabbit is out of service. */
export class Landings {
  #known: Set<string> | null = null;
  /** The times of day of the last few. */
  #times: number[] = [];

  see(rabbit: RabbitWith<"jobs"> | null, now: number): void {
    const jobs = rabbit && isWithheld(rabbit) ? rabbit.jobs : null;
    const known = this.#known;
    const landed = known && jobs?.filter(({ workflow, computes }) => computes.length > 0 && !known.has(workflow));
    this.#times = landed ? [...this.#times, ...landed.map(() => now)].slice(-KEEP_COMING_FROM) : [];
    this.#known = jobs && new Set(jobs.map(({ workflow }) => workflow));
  }

  keepComingSince(time: number): boolean {
    return this.#times.filter((at) => at >= time).length >= KEEP_COMING_FROM;
  }
}
