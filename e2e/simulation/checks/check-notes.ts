// Judges what only Warren's record holds, since the cluster does not show it: people's notes on problems (check 17),
// and a roll's failed work (checks 12 and 15).
import type { Problem } from "@/lib/model/problems/problem";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { History } from "../history";
import type { Site } from "../site";

export class NoteChecks {
  /** Every note that Warren has accepted, in order. `id` is the problem's. */
  readonly notes: { id: string; by: string; text: string }[] = [];
  /** By problem: when a person last acknowledged it. */
  readonly acknowledgedAt = new Map<string, number>();
  /** By rabbit: when work on it failed, for as long as nobody has closed that and no later work has passed. */
  readonly #failedWork = new Map<string, number>();
  /** The rabbits whose failed work is made good only by later work that passes a recovery check. */
  readonly #needsCheck = new Set<string>();
  readonly everFailed = new Set<string>();

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  workFailed(rabbit: string, needsCheck: boolean) {
    this.#failedWork.set(rabbit, this.history.time.now);
    this.everFailed.add(rabbit);
    if (needsCheck) this.#needsCheck.add(rabbit);
  }

  hasFailedWork = (rabbit: string) => this.#failedWork.has(rabbit);

  /** Whether work on the rabbit has failed, and nobody has acknowledged that since. */
  hasUnreadFailure = (rabbit: string) =>
    this.#failedWork.get(rabbit) > (this.acknowledgedAt.get(`${rabbit}:work-failed`) ?? -1);

  /**
   * Later work that succeeds makes up for failed work. But if a recovery check failed, or the work needed a reboot, the
   * later work must have passed a recovery check too.
   */
  workPassed(rabbit: string, wasChecked: boolean) {
    if (wasChecked || !this.#needsCheck.has(rabbit)) this.#forget(rabbit);
  }

  #forget(rabbit: string) {
    this.#failedWork.delete(rabbit);
    this.#needsCheck.delete(rabbit);
  }

  changed({ code, rabbit, closed }: Problem) {
    if (code === "work-failed" && closed?.by) this.#forget(rabbit);
  }

  /**
   * A rabbit with failed work may go back only if a person accepted that, or through a roll, which does the work again.
   */
  givenToFlux({ rabbit, operation: { reason, request } }: Step, sentAt: number) {
    const { people, checks } = this.history;
    const accepted = people
      .seenBy(reason, rabbit)
      .some(({ code, subjects }) => code === "open-fault" && subjects?.includes("work-failed"));
    if (this.#failedWork.get(rabbit) < sentAt && request.action !== "roll" && !accepted)
      checks.fail(15, `${rabbit} went to Flux with the ${request.action} after failed work, which nobody accepted.`);
  }

  check() {
    const { checks } = this.history;
    const { name, life } = this.site;
    const { problems } = life;
    for (const rabbit of this.#failedWork.keys())
      if (!problems.get(`${rabbit}:work-failed`))
        checks.fail(12, `The failed work on ${rabbit} is on no list of ${name}.`);

    if (this.notes.length === 0) return;
    const all = [...problems.closedIn({ since: 0, until: 4e12 }, { limit: 10_000 }), ...problems.all()];
    for (const id of new Set(this.notes.map((note) => note.id))) {
      const given = this.notes.filter((note) => note.id === id).map(({ by, text }) => `${by}: ${text}`);
      const kept = all
        .filter((problem) => problem.id === id)
        .sort((a, b) => a.number - b.number)
        .flatMap(({ notes }) => notes.filter(({ text }) => text.startsWith("note-")))
        .map(({ by, text }) => `${by}: ${text}`);
      if (kept.join() !== given.join())
        checks.fail(17, `${name} took the notes [${given.join(", ")}] on ${id}, and has [${kept.join(", ")}].`);
    }
  }
}
