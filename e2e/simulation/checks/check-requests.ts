// Judges how Warren treats people's requests, and how it behaves as a client of the API server (part of check 6). Also
// keeps the times of Warren's reads for the other checks.
import type { Refusal } from "@/lib/common/refusal";
import type { Plan } from "@/lib/maintenance/planning/plan";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { History } from "../history";
import type { Asked } from "../people/people";
import type { Site } from "../site";

/** Pairs of actions that cannot both be wanted, so that the newer request may cancel the older. */
const OPPOSITES = [
  "disable enable",
  "disable restore",
  "drain enable",
  "drain undrain",
  "drain restore",
  "cordon uncordon",
  ...["disable", "enable", "drain", "undrain", "restore", "set-reason"].map((action) => `roll ${action}`),
];
export const contradicts = (newer: string, older: string) =>
  OPPOSITES.includes(`${newer} ${older}`) || OPPOSITES.includes(`${older} ${newer}`);

/** More than a history has steps, so only a retry loop gets this many writes to one rabbit refused. */
const MOST_REFUSALS = 50;

export class RequestChecks {
  readonly #refusals = new Map<string, number>();
  readonly #countedAt = new Map<Site, number>();
  readonly #confirms = new Map<Site, { open: number; lastAt: number }>();
  readonly #toldToWait = new Map<string, number>();
  readonly #readAt = new Map<string, number>();
  readonly #done: { site: Site; step: Step }[] = [];

  constructor(private readonly history: History) {}

  /** When this Warren last read the Lease, which is how it begins to count the rabbits that are out. */
  countedAt(site: Site) {
    return this.#countedAt.get(site) ?? Infinity;
  }

  /** When the engine last asked for this rabbit's Storage by name. */
  readAt(site: Site, rabbit: string) {
    return this.#readAt.get(`${site.name} get storages ${rabbit}`) ?? -Infinity;
  }

  /** Counts the confirmations in progress. Their reads are a person's, and must not be taken for the engine's. */
  confirming(site: Site, change: 1 | -1) {
    this.#confirms.set(site, { open: (this.#confirms.get(site)?.open ?? 0) + change, lastAt: this.history.time.now });
  }

  toldToWait(site: Site, what: string) {
    if (what.startsWith("get storages") && !this.#toldToWait.has(`${site.name} ${what}`))
      this.#toldToWait.set(`${site.name} ${what}`, this.history.time.now);
  }

  /**
   * The API server is about to refuse a write. Returns false to let it through, so that a Warren in a retry loop stops.
   */
  refusing(site: Site, rabbit: string) {
    const count = (this.#refusals.get(`${site.name} ${rabbit}`) ?? 0) + 1;
    this.#refusals.set(`${site.name} ${rabbit}`, count);
    if (count > MOST_REFUSALS)
      this.history.checks.fail(6, `${site.name} keeps sending ${rabbit} a write that is refused.`);
    return count <= MOST_REFUSALS;
  }

  /** Called for each request that Warren sends to the API server. */
  made(site: Site, what: string) {
    const { time, checks } = this.history;
    if (what === "read the Lease") this.#countedAt.set(site, time.now);
    if (!this.#confirms.get(site)?.open) this.#readAt.set(`${site.name} ${what}`, time.now);
    const toldAt = this.#toldToWait.get(`${site.name} ${what}`);
    if (toldAt === undefined) return;
    // Excuses for reading before the Retry-After is over: a person's confirmation reads at once, a restart forgets the
    // Retry-After, and with slow or failing requests the read may be the retry of a different one.
    const { open = 0, lastAt = -Infinity } = this.#confirms.get(site) ?? {};
    const excused =
      open > 0 ||
      lastAt >= toldAt ||
      (site.life?.startedAt ?? 0) > toldAt ||
      site.faults.slow > 0 ||
      site.faults.failing > 0 ||
      site.faults.brokenRabbit;
    if (!excused && time.now - toldAt < 29_000)
      checks.fail(6, `${site.name} tried to ${what} again before its Retry-After.`);
    this.#toldToWait.delete(`${site.name} ${what}`);
  }

  /** Fails if Warren refuses a confirmation that it should take. */
  refused(asked: Asked | undefined, { code, extra }: Refusal) {
    const { checks } = this.history;
    if (!asked || asked.person === "viewer") return;
    if (code === "plan-expired") checks.fail(6, `${asked.person}'s plan was thrown away within seconds.`);
    if (code !== "plan-changed" || asked.script || asked.plan.action !== "drain") return;
    const gist = ({ rabbits }: Plan) =>
      JSON.stringify(
        rabbits.map(({ verdict, findings }) => [
          verdict === "blocked" || verdict === "nothing" ? verdict : "",
          findings.filter(({ level }) => level !== "info"),
        ]),
      );
    const byJobs = (extra.differences as { change: string }[]).every(({ change }) =>
      /has a job now|jobs have ended/.test(change),
    );
    if (byJobs && gist(asked.plan) === gist(extra.plan as Plan))
      checks.fail(6, "A drain was refused only because a job came or went.");
  }

  rememberDone(site: Site, step: Step) {
    this.#done.push({ site, step });
  }

  /**
   * The action of a newer request that contradicts this step and has already been reported as done, if there is one.
   */
  undoneBy(site: Site, { id, rabbit, operation }: Step) {
    // A planned step is meant to take effect later than the requests that are made while it waits.
    if (operation.request.planned) return undefined;
    return this.#done
      .filter(
        (done) =>
          done.site === site &&
          done.step.rabbit === rabbit &&
          done.step.id > id &&
          done.step.operation.request.action !== "roll",
      )
      .map(({ step }) => step.operation.request.action)
      .find((action) => contradicts(action, operation.request.action));
  }
}
