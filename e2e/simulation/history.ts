// One run of the simulation, decided wholly by its seed. It has three phases: random events and faults; a calm in which
// Warren must recover; and a tidy-up, after which no step may be left waiting.
import type { LeaseState } from "@/lib/cluster/cluster";
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import { resolveSettings } from "@/lib/server/settings/settings";
import { Breakdowns } from "./world/breakdowns";
import { APPROVAL_LASTS } from "./checks/check-plans";
import { HEALTHY_FOR } from "./checks/check-rolls";
import { RULES } from "./checks/check-rules";
import { Checks } from "./checks/checks";
import { Computes } from "./world/computes";
import { Director } from "./director";
import { Flux } from "./world/flux";
import { Operator } from "./people/operator";
import { People } from "./people/people";
import { Planning } from "./people/planning";
import { NNF_NAMESPACE } from "./world/pods";
import { Site } from "./site";
import { THEMES } from "./themes";
import { Dice, Time } from "./world/time";
import { Triage } from "./people/triage";
import { World } from "./world/world";

/** Longer than the longest back-off, Retry-After, Lease, slow request and settle time put together. */
const CALM_FOR = 100_000;
/** Warren repeats an unanswered post only after a pause that doubles each time, so the chat can be this far behind. */
const CHAT_CATCHES_UP_WITHIN = 250_000;

export class History {
  readonly time = new Time();
  readonly dice: Dice;
  /** The history in words, as `--seed` prints it. `tell` adds a line. */
  readonly words: string[] = [];
  readonly lease: LeaseState = { version: "", holder: null, seconds: 0 };
  readonly world: World;
  readonly flux: Flux;
  readonly people = new People(this);
  readonly breakdowns = new Breakdowns(this);
  readonly triage = new Triage(this);
  readonly checks: Checks;
  readonly sites: Site[];
  readonly director: Director;
  /** The limits, as the most rabbits of each group that may be out. Written out, so as not to rely on Warren's code. */
  readonly groups: { names: string[]; most: number }[];
  readonly drainBuffer: number;
  readonly rule: (typeof RULES)[number] | null;
  /** Whether Warren marks waiting rabbits with a PreferNoSchedule taint. */
  readonly marks: boolean;
  /** Whether Warren runs with `--kube-audit-log`. */
  readonly hasApiLog: boolean;
  /** A third of the histories have planned maintenance. */
  readonly planning: Planning | null;
  readonly computes: Computes | null;
  /** From this many rabbits on, a batch needs a second person's approval, as does any forced drain. Zero for never. */
  readonly approvalFrom: number;

  tell = (words: string) => void this.words.push(`${(this.time.now / 1000).toFixed(3).padStart(8)}  ${words}`);

  constructor(readonly seed: number) {
    const dice = (this.dice = new Dice(Math.imul(seed, 0x9e3779b1)));
    const names = ["r1", "r2", "r3", "r4", "r5"];
    const poolOn = dice.chance(0.4) ? "r1" : null;
    this.world = new World(this.time, dice, this.tell, names, dice.chance(0.2));
    this.flux = new Flux(
      this.time,
      dice,
      this.tell,
      this.world,
      poolOn,
      (compute) => this.computes?.takesJobs(compute) ?? true,
    );
    this.checks = new Checks(this);

    const [fleet, rack] = dice.pick([
      [0, 0],
      [0, 0],
      [1, 0],
      [2, 0],
      [0, 1],
      [0, 2],
      [3, 2],
    ] as const);
    const racks = [names.slice(0, 3), names.slice(3)].map((inRack) => ({ names: inRack, most: rack }));
    this.groups = [{ names, most: fleet }, ...racks].filter(({ most }) => most > 0);
    this.drainBuffer = dice.pick([0, 0, 0, 0, 5000, 240_000]);
    this.rule = this.groups.length > 0 && THEMES.rules(seed) ? dice.pick(RULES) : null;
    this.marks = dice.chance(0.25);
    this.hasApiLog = dice.chance(0.4);
    if (this.hasApiLog) this.tell("Warren reads the API server's audit log");
    this.planning = THEMES.planning(seed) ? new Planning(this) : null;
    this.computes = THEMES.computes(seed) ? new Computes(this) : null;
    this.approvalFrom = this.planning && dice.chance(0.3) ? 3 : 0;
    const texts = {
      ...(this.approvalFrom > 0 && { auth: ["cluster"], requireApproval: [`force,${this.approvalFrom}`] }),
      ...(this.world.scoped && { drainScope: ["namespaces"], managedNamespaces: [NNF_NAMESPACE] }),
      approvalExpires: [`${APPROVAL_LASTS}ms`],
      comeUpWithin: ["60s"],
      healthyFor: [`${HEALTHY_FOR}ms`],
      maxSimultaneousCordon: fleet ? [String(fleet)] : [],
      maxSimultaneousCordonForLabels: rack ? [`${rack},rack`] : [],
      drainBuffer: [`${this.drainBuffer}ms`],
      onCondition: this.rule ? [this.rule.text] : [],
      onConditionAction: [dice.pick(["disable", "drain"])],
      usePreferredNoScheduleTaint: [String(this.marks)],
    };
    this.tell(
      `Settings: ${Object.entries(texts)
        .flatMap(([name, [value]]) => (value ? `${name}=${value}` : []))
        .join(" ")}`,
    );
    const settings = resolveSettings([{ texts, where: (name) => name }]);
    this.sites = ["Warren", ...(dice.chance(0.25) ? ["Second Warren"] : [])].map(
      (name) => new Site(name, this, settings),
    );
    this.director = new Director(this);
  }

  /** Resolves to the failures of the checks. */
  async run(): Promise<string[]> {
    const { time, checks, sites, director } = this;
    try {
      for (const site of sites) site.start();
      await time.pass(200);
      this.computes?.startReporter();
      this.planning?.startWorkers();
      if (this.computes ?? this.planning) await time.pass(50);
      await director.makeMischief();

      this.tell("The faults stop");
      director.calmDown();
      await time.pass(CALM_FOR);
      // A roll or a start time can keep things moving for longer, so wait until a while passes with no event.
      let eventsBefore = -1;
      while (this.planning && eventsBefore !== this.words.length) {
        eventsBefore = this.words.length;
        await time.pass(31_000);
      }
      const chatIsBackAt = Math.max(...sites.map(({ chat }) => chat.failedAt)) + CHAT_CATCHES_UP_WITHIN;
      await time.pass(Math.max(0, chatIsBackAt - time.now));
      // A drain that waited for the drain buffer may have only just happened, with its pods still to go.
      while (this.world.names.some((name) => this.world.pods.nextMove(name))) await time.pass(10_000);
      checks.atRest();
      if (THEMES.breakdowns(this.seed) && checks.failures.length === 0 && this.dice.chance(0.5))
        await new Operator(this, director.otherTools).followRemedies();

      // Each round frees every slot under the limits, and so lets at least one step go on.
      const steps = () => sites.flatMap(({ life }) => life?.operations.active() ?? []);
      const waiting = () => steps().some(isUnfinished);
      for (let round = 0; round < 60 && (round === 0 || waiting()) && checks.failures.length === 0; round++) {
        director.tidyUp();
        await time.pass(45_000);
        if (steps().some((step) => step.waiting?.on === "buffer")) await time.pass(this.drainBuffer);
      }
      if (waiting() && checks.failures.length === 0) checks.fail(6, "A step never ended.");
      checks.atTheEnd();
    } catch (error) {
      checks.fail(6, String((error as Error).stack));
    }
    return checks.failures;
  }
}
