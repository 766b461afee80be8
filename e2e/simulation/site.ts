// A site is one Warren installation, across its crashes and restarts. It runs the real engine, store, feed and webhook
// on a simulated clock and network.
import { ClusterCache } from "@/lib/cluster/cache";
import type { Clock } from "@/lib/common/clock";
import { buildMaintenance } from "@/lib/maintenance/maintenance";
import { startJobReads } from "@/lib/record/jobs/start-jobs";
import { buildRecord } from "@/lib/record/record-parts";
import { Feed } from "@/lib/server/live/feed";
import { startNews } from "@/lib/server/monitoring/news";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { Settings } from "@/lib/server/settings/settings";
import { Database } from "@/lib/store/database";
import { followApiLog } from "./world/api-log";
import { Chat } from "./world/chat";
import { ChatChecks } from "./checks/check-chat";
import { NoteChecks } from "./checks/check-notes";
import { OutageChecks } from "./checks/check-outages";
import { ProblemChecks } from "./checks/check-problems";
import { ReportChecks } from "./checks/check-report";
import type { History } from "./history";
import { Holdups } from "./checks/holdups";
import { connect, Faults, RETRY_AFTER } from "./world/network";
import { THEMES } from "./themes";
import { EPOCH } from "./world/time";

/** Within this time Warren has retried a failed watch and seen it stay open. */
const LONGEST_BACK_OFF = 10_000;

/** Making the tables takes longer than a history does, so each site's database is emptied and used again. */
const databases = new Map<string, Database>();

/** Nobody searches the record here, and keeping its indexes would take a tenth of the time. */
function withoutSearch(database: Database) {
  const sql = "SELECT type, name FROM sqlite_schema WHERE tbl_name = 'audit' AND type != 'table'";
  for (const { type, name } of database.all<{ type: string; name: string }>(sql)) database.run(`DROP ${type} ${name}`);
  return database;
}

function emptyDatabase(site: string) {
  const database = databases.get(site) ?? withoutSearch(new Database(null));
  databases.set(site, database);
  database.transaction(() => {
    const sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'audit_text%'";
    // The newest first, as a table may refer to an older one.
    for (const { name } of database.all<{ name: string }>(sql).reverse()) database.run(`DELETE FROM ${name}`);
  });
  return database;
}

/** The parts of one Warren process, from a start to the next crash. */
export type Life = Parameters<typeof buildMaintenance>[0] &
  ReturnType<typeof buildMaintenance>["parts"] & { feed: Feed; startedAt: number };

export class Site {
  faults = new Faults();
  /** By how many milliseconds its wall clock is wrong. */
  clockError = 0;
  /** Whether its wall clock has ever jumped. */
  hasStepped = false;
  /** The chance of a crash at each request and each wait for the disk. */
  fragility = 0;
  slowDisk = false;
  /** How long the next wait for the disk takes. */
  diskStall = 0;
  /** When the API server last answered it with a Retry-After. */
  toldToWaitAt = -Infinity;
  watchesCutAt = -Infinity;
  crashes = 0;
  readonly holdups: Holdups;
  readonly chat: Chat;
  /** The checks that follow what this one Warren knows. */
  readonly checks: {
    problems: ProblemChecks;
    chat: ChatChecks;
    notes: NoteChecks;
    outages: OutageChecks;
    report: ReportChecks;
  };
  readonly database: Database;
  /** Null while it is down. */
  life: Life | null = null;
  /** When it was down, by its own time of day. */
  readonly absences: { from: number; until: number }[] = [];
  /** After a crash it does not start before this. */
  staysDownUntil = 0;
  /** Called for each new line in the API server's audit log. */
  onLogged = () => {};
  /** Callbacks that fail the unanswered calls of workers and reporters when this Warren crashes. */
  readonly onCrash = new Set<() => void>();
  #kill = () => {};

  constructor(
    readonly name: string,
    private readonly history: History,
    private readonly settings: Settings,
  ) {
    this.database = emptyDatabase(name);
    this.holdups = new Holdups(history.time);
    this.chat = new Chat(history, this);
    this.checks = {
      problems: new ProblemChecks(history, this),
      chat: new ChatChecks(history, this),
      notes: new NoteChecks(history, this),
      outages: new OutageChecks(history, this),
      report: new ReportChecks(history, this),
    };
  }

  /**
   * The time from which its cache must be current: after its start, and after recovery from every watch fault so far.
   */
  seesFrom() {
    const startedAt = this.life?.startedAt ?? Math.max(this.staysDownUntil, this.history.time.now);
    const heldUpUntil = Math.max(this.holdups.watchesHeldUntil(), this.toldToWaitAt + RETRY_AFTER);
    return Math.max(startedAt + 1000, heldUpUntil + LONGEST_BACK_OFF);
  }

  start() {
    const { history, database, faults, holdups } = this;
    const { time, dice, world, checks } = history;
    const startedAt = time.now;
    let alive = true;
    this.#kill = () => void (alive = false);
    const readTime = THEMES["running clock"](history.seed) ? time.runningReader() : () => time.now;
    const clock: Clock = {
      now: () => EPOCH + Math.floor(readTime()) + this.clockError,
      elapsed: () => readTime() - startedAt,
      after: (milliseconds, run) => time.after(milliseconds, () => alive && run()),
    };
    const mayCrash = () => dice.chance(this.fragility) && clock.after(dice.between(0, 20), () => this.crash());
    database.removeAllListeners();
    database.flush = () => {
      mayCrash();
      const takes = this.diskStall || (this.slowDisk ? dice.between(1, 4000) : 1);
      this.diskStall = 0;
      if (takes > 1) holdups.add("other", takes);
      return new Promise((resolve) => clock.after(takes, resolve));
    };
    faults.cut.clear();

    const cluster = connect({
      time,
      dice,
      world,
      faults,
      holdups,
      clock,
      lease: history.lease,
      mayWrite: (person) => history.people.mayWrite(person),
      onWrite: (rabbit, patch) => checks.writes.sent(this, rabbit, patch),
      onRequest: (what) => {
        mayCrash();
        checks.requests.made(this, what);
      },
      mayRefuse: (rabbit) => checks.requests.refusing(this, rabbit),
      onRetryAfter: (what) => {
        this.toldToWaitAt = time.now;
        checks.requests.toldToWait(this, what);
      },
    });
    const log = {
      info() {},
      warn() {},
      error: ({ err }: { err: unknown }) => checks.fail(6, `${this.name} logged ${String(err)}`),
    };
    const cache = new ClusterCache({ cluster, clock, chance: dice });
    const basics = {
      cluster,
      cache,
      database,
      clock,
      chance: dice,
      log,
      settings: this.settings,
      clusterName: "simulated",
    };
    const recordParts = buildRecord(basics);
    const maintenance = buildMaintenance({ ...basics, ...recordParts });
    const core = { ...basics, ...recordParts, ...maintenance.parts };
    const life = { ...core, feed: new Feed(core), startedAt };
    // Simulated jobs have no per-node objects, such as ClientMounts, to list.
    void startJobReads(life, { listParts: async () => [] });
    startNews(life, this.chat.connect(clock));
    this.life = life;
    checks.follow(this, life);
    if (history.hasApiLog) this.onLogged = followApiLog(life, world.acts);
    maintenance.start();
  }

  #damage(step: Step) {
    const { tell, checks } = this.history;
    tell(`The stored step of ${this.name} for ${step.rabbit} is damaged`);
    this.database.run("UPDATE steps SET body = substr(body, 1, 40) WHERE id = ?", [step.id]);
    checks.damaged.add(`${this.name} ${step.id}`);
    checks.plans.failed(step);
    checks.stepEnded(this, { ...step, state: "failed" });
  }

  /** `damaged` is a step whose stored text the crash cuts short. */
  crash(damaged?: Step) {
    if (!this.life) return;
    const { time, dice, tell, checks } = this.history;
    const { operations } = this.life;
    tell(`${this.name} crashes`);
    const step =
      damaged ?? (dice.chance(0.1) && operations.active().find(({ pending, marked }) => !pending && !marked));
    this.#kill();
    this.life = null;
    this.crashes++;
    for (const end of this.onCrash) end();
    this.onCrash.clear();
    const downFor = dice.between(50, 4000);
    this.holdups.add("other", downFor);
    const from = time.now + this.clockError;
    const startAgain = () => {
      if (time.now < this.staysDownUntil) return void time.after(this.staysDownUntil - time.now, startAgain);
      this.absences.push({ from, until: time.now + this.clockError });
      for (const { id, pending } of operations.active()) if (pending) checks.writes.rememberUnanswered(this, id);
      // Promises that were pending at the crash still ran, and may have changed or ended the step. Leave it alone then.
      if (step && operations.current(step.id) === step) this.#damage(step);
      tell(`${this.name} starts again`);
      this.start();
      // A viewer tries to cancel at once, before the new process has read anything.
      if (dice.chance(0.3)) this.history.people.cancel(this, "viewer");
    };
    time.after(downFor, startAgain);
  }
}
