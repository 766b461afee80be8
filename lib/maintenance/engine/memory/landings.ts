import { isWithheld } from "@/lib/model/rabbits/condition";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";

/** One new job may have been placed just as the rabbit went out. A second shows that Flux keeps placing them. */
const KEEP_COMING_FROM = 2;

/**
 * Notices jobs that land on a rabbit's computes although the rabbit is out of service. Flux still places jobs there
 * that need none of its storage, and a drain that waits for them could wait for ever.
 */
export class Landings {
  /** The Workflows of the jobs that were last seen. Null while the rabbit is in service, or its jobs are unknown. */
  #known: Set<string> | null = null;
  /** When the last few jobs landed, as times of day. */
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
