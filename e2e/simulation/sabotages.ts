// Ways to break Warren on purpose. `npm run simulate -- --sabotage` makes each in turn, and the checks must notice.
import fs from "node:fs";
import path from "node:path";
import type { Theme } from "./themes";

export interface Sabotage {
  name: string;
  /** The histories in which it can show. */
  theme: Theme;
  edits: [file: string, from: string | RegExp, to: string][];
}

const one = (name: string, file: string, from: string | RegExp, to: string): Sabotage => ({
  name,
  theme: "any",
  edits: [[`lib/${file}.ts`, from, to]],
});
const all = (name: string, ...parts: Sabotage[]): Sabotage => ({
  name,
  theme: "any",
  edits: parts.flatMap(({ edits }) => edits),
});
const among = (theme: Theme, ...some: Sabotage[]) => some.map((sabotage) => ({ ...sabotage, theme }));

export const SABOTAGES = [
  one("no-precondition", "actions/changes", "const metadata = { resourceVersion };", "const metadata = {};"),
  one(
    "no-lease",
    "cluster/lease",
    "await save(identity);",
    "return { coversWrite: () => true, keep: async () => {}, release: async () => {} };",
  ),
  one("no-settle-time", "actions/stages", "return Math.max(0, needed - (quietFor ?? 0));", "return 0;"),
  one("no-wait-for-status", "actions/stages", 'storage.status === "Ready" && !storage.testing', "false"),
  one("no-fresh-count", "engine/admission", "await reads.ofFleet()", "this.services.cache.index"),
  one("settle-skips-versions", "engine/settle-clock", "read.storage.resourceVersion === this.#version && ", ""),
  one("lost-write-assumed-made", "engine/next-move", 'outcome: "not-applied"', 'outcome: "applied"'),
  one("read-fresh-for-50s", "engine/situation-of", "FRESH_FOR = 5000", "FRESH_FOR = 50_000"),
  one("lease-given-up-early", "engine/admission", "if (left === 0) return", "if (true) return"),
  one("sent-write-overtaken", "scheduling/schedule", "override || sent ? 0", "override ? 0"),
  one("sent-write-loses-slot", "scheduling/schedule", " && !claim.sent) continue", ") continue"),
  one(
    "node-write-hides-storage-write",
    "engine/reconcile",
    "memory.wrote.set(",
    "memory.wrote.clear(); memory.wrote.set(",
  ),
  one("cleared-note-not-rewritten", "actions/drain", " && isStillThere;", ";"),
  one("fence-cleared-unasked", "actions/guards", "rabbit.fenced &&", "false &&"),
  one("testing-mode-unasked", "actions/guards", "rabbit.storage.testing &&", "false &&"),
  one("scope-ignored", "actions/drain", 'if (policy.drainScope === "node") {', "if (true) {"),
  one("every-namespace-evicted", "model/pods/pods", "managedNamespaces.includes(pod.namespace) &&", ""),
  one("cordon-not-counted", "model/rabbits/condition", " || Boolean(rabbit.node?.cordoned);", ";"),

  one("passing-fault-frees-slot", "scheduling/limits", "member.down && knownOut", "member.down"),
  one(
    "conflict-starts-buffer",
    "engine/step-record",
    "else if (startsDrain) waitingList",
    "if (startsDrain) waitingList",
  ),
  one("busy-before-idle", "scheduling/schedule", "Number(b.idle) - Number(a.idle) ||", ""),
  one(
    "cordon-earns-slot",
    "scheduling/limits",
    "if (entry?.member.onlyCordoned &&",
    "if (entry?.member.onlyCordoned) return null; if (false &&",
  ),
  one("own-cores-ignored", "model/jobs/jobs", '...placedOn(rabbit, "cores")', ""),
  one("mgs-ignored", "model/jobs/jobs", "mgsFor.flatMap(", "[].flatMap("),
  one("teardown-holds-freed-rabbit", "model/jobs/jobs", " || hasFreed(workflow, ties)", ""),
  one(
    "no-alarm",
    "model/problems/maintenance-checks",
    "!known.backingOut || hasTaint(rabbit.taints, EVICT_TAINT)",
    "false",
  ),
  all(
    "slow-read-hides-job",
    one("", "engine/situation-of", "if (!read || !cached?.length) return read;", "return read;"),
    one(
      "",
      "cluster/fresh-read",
      'if (kinds.includes("pods")) await load("pods");',
      'const pods = kinds.includes("pods") && load("pods");',
    ),
    one("", "cluster/fresh-read", "others.map((kind) => load(kind))", "[pods, ...others.map((kind) => load(kind))]"),
  ),
  one("second-drain-forgets-taint", "actions/stages", ' || typeof notes.drain?.by === "string"', ""),
  one("answer-accepts-more", "requests/interventions", "  refuseIfChanged(steps, given);", ""),
  one("unseen-reason-erased", "actions/findings", " || found.subjects !== undefined", ""),
  one("no-warning-for-other-reason", "requests/planner", "returnsToFlux(request.action) ? batch : []", "[]"),
  one("changed-steps-refused", "requests/confirm", "given.acceptChangedSteps === true", "false"),
  one("restore-overtakes-disable", "requests/confirm", " && !isOutdated(services, name, reads.get(name))", ""),
  one(
    "new-reason-not-written",
    "actions/disable",
    "!situation.rabbit.disabled || hasOutdatedReason(situation)",
    "!situation.rabbit.disabled",
  ),
  one("any-request-replaces", "actions/actions", "(newer === older && ", "(true || "),
  all(
    "safe-before-flux-knows",
    one("", "engine/power-off", "if (quiet < settings.settle) return settings.settle - quiet;", ""),
    one("", "engine/power-off", "?? -1) < settings.settle", "?? -1) < 0"),
  ),
  one("safe-from-stale-view", "engine/memories", "if (!cache.live) for", "if (false) for"),
  one("safe-not-taken-back", "monitoring/news", "...toLines(unsafe), ", ""),
  one(
    "never-safe-after-blip",
    "model/rabbits/swap",
    "return confirmedSafe && ",
    'return confirmedSafe && rabbit.node?.conditions[0]?.since === "2026-03-02T12:00:00Z" && ',
  ),
  one("half-drain-unnoticed", "model/rabbits/condition", "if (!rabbit.drained || draining", "if (true || draining"),
  one("restore-trusts-pod", "model/rabbits/software", "daemons.length > 0 || !nnfNode", "true"),
  one(
    "no-rights-asked-before-first-read",
    "requests/chosen-steps",
    "steps.flatMap(({ rabbit: name, operation }) =>",
    "steps.filter(({ rabbit }) => cache.rabbit(rabbit)).flatMap(({ rabbit: name, operation }) =>",
  ),
  one(
    "settle-by-time-of-day",
    "engine/services",
    "createServices(given: Given) {",
    "createServices(given: Given) { given.clock = { ...given.clock, elapsed: given.clock.now };",
  ),
  one(
    "refused-unmark-tried-for-ever",
    "engine/step-record",
    "markTrouble: message, marked: false",
    "markTrouble: message",
  ),
  one(
    "one-read-stalls-batch",
    "cluster/fresh-read",
    "return (key: string) => answers.get(key) ?? Promise.resolve(null);",
    "return async (key: string) => (await Promise.all(answers.values()), answers.get(key));",
  ),
  one("damaged-step-stops-all", "operations/read-steps", "parseJson(stepSchema, body)", "JSON.parse(body)"),
  one("retry-after-ignored", "engine/engine", "onError, retryAfterOf }", "onError }"),
  one("passing-errors-fail-step", "engine/step-record", "if (!mayPass(error) &&", "if ("),
  one("refusal-recorded-each-time", "requests/refusals", "if (this.#recorded.has(key)) continue;", ""),
  one(
    "refusal-recorded-for-unknown-names",
    "requests/confirm",
    "shown.rabbits.filter(({ name }) => services.cache.rabbit(name))",
    "shown.rabbits",
  ),
  all(
    "plans-share-room",
    one("", "requests/planner", /this\.#kept\.(get|set)\((name|caller\.name)/g, 'this.#kept.$1("all"'),
  ),

  ...among(
    "planning",
    one("start-time-ignored", "scheduling/timing", "if (now < start)", "if (false)"),
    one("window-ignored", "scheduling/timing", "return now < opens ?", "return false ?"),
    one("approval-ignored", "engine/gates", "if (awaitsApproval(operation))", "if (false)"),
    one("approval-needs-one-more", "planning/approval", />= /, "> "),
    one("own-request-approved", "requests/approvals", 'action === "approve" &&', "false &&"),
    one("pause-ignored", "engine/gates", "if (operation.paused) return", "if (false) return"),
    one("plan-swept-away", "operations/operation-store", ".filter((step) => !isOnlyPlanned(step))", ""),
    one("at-once-ignored", "engine/at-once", "most: atOnce,", "most: Infinity,"),
    one("roll-never-stops", "rolls/stop-at-failures", "if (paused || !goesOn", "if (true || !goesOn"),
    one("roll-at-once-ignored", "rolls/queue", "at < atOnce.most - atOnce.taken", "true"),
    one("roll-puts-back-all", "actions/stages", '|| isOwn(situation, "disable")', "|| true"),
    one("firmware-unchecked", "rolls/health", "expectFirmware && !hasFirmware(rabbit, expectFirmware) &&", "false &&"),
    one("drives-unchecked", "rolls/health", "now.drives < before.drives &&", "false &&"),
    one("work-before-safe", "rolls/phases", "confirmedSafe && looksSafeToPowerOff(rabbit, policy)", "true"),
    one("back-before-healthy", "rolls/check", "this.#well.since + healthyFor - now", "0"),
    one("relapse-unnoticed", "rolls/check", "if (this.#well && !this.isStillWell(rabbit, roll))", "if (false)"),
    one("no-power-cycle-needed", "rolls/phases", "request.expectReboot &&", "false &&"),
    one("reboot-ends-script", "rolls/phases", " && !given.step.workStarted && !given.step.operation.client", ""),
    one("out-with-no-client", "rolls/queue", 'operation.client === "gone"', "false"),
    one("safe-under-script", "model/rabbits/swap", " && !atWork", ""),
    one(
      "failed-first-wave-passes",
      "rolls/queue",
      "steps.filter(cameBackWell)",
      "steps.filter((step) => !isUnfinished(step))",
    ),
    one("first-wave-ignored", "rolls/queue", "if (toProve > 0) return", "if (false) return"),
    one("missed-start-unasked", "engine/gates", "if (!planned || window ||", "if (true ||"),
    one("missed-start-goes-on", "engine/decide", "[...others, ...raised]", "raised"),
    one("late-start-counts-as-seen", "engine/calendar", " && late <= START_MISSED_AFTER", ""),
    one("approval-never-expires", "engine/calendar", "if (now >= expiry &&", "if (false &&"),
    one(
      "own-question-answered",
      "requests/interventions",
      "operation.approval && operation.request.actor === caller.name",
      "false",
    ),
    one("anyone-reports-work", "rolls/work", "neededFor(services, chosen()),", "[],"),
    one("anyone-is-a-client", "rolls/work", "if (lack) throw", "if (false) throw"),
    one("work-started-twice", "rolls/work", "workStarted && !again", "false"),
    one("work-reported-early", "rolls/work", 'phaseOf(step) !== "at-work" && !hasOpenWork(step)', "false"),
    one("anyone-resumes", "requests/pause", "neededToMake(services, caller, steps)", "[]"),
  ),
  ...among(
    "rules",
    one("rule-ignores-duration", "rules/rule-runner", "found.start + rule.lastsFor -", "found.start -"),
    one("rule-acts-again", "rules/rule-runner", "!found || found.handled", "!found"),
    one("rule-undoes-restore", "rules/rule-runner", "if (isPutBack) this", "if (false) this"),
    one("rule-never-looks-again", "rules/rule-runner", "if (left > 0) lookAgainIn", "if (false) lookAgainIn"),
    one("paused-rule-queues", "rules/rule-runner", ' || paused.get("rules")', ""),
    one("paused-rule-writes", "engine/decide", "situation.rulesPaused)", "false)"),
    one("anyone-pauses-rules", "rules/pause-rules", "caller.subject ? [TO_PAUSE_RULES] : []", "[]"),
  ),
  ...among(
    "breakdowns",
    one(
      "unseen-counts-as-mended",
      "model/problems/advance",
      'if (answer === "absent") return',
      'if (answer === "absent" || answer === "unseen") return',
    ),
    one(
      "disable-hides-failed",
      "model/problems/software-checks",
      "[nnfNode?.status, isCovered ? undefined",
      '[undefined, isCovered ? "Ready"',
    ),
    one(
      "crash-under-job-is-planned",
      "model/problems/node-checks",
      "!open && isPowerOff(rabbit) &&",
      "!open && isWithheld(rabbit) &&",
    ),
    one(
      "disable-clears-crash",
      "model/problems/node-checks",
      "!open && isPowerOff(rabbit) &&",
      "isPowerOff(rabbit) &&",
    ),
    one("restart-forgets-problems", "store/problem-store", '"closed_at IS NULL"', '"0"'),
    one("pod-missed-for-ever", "problems/rabbit-looks", "dueTimes.push(now + left);", ""),
    one("never-back-unnoticed", "engine/rabbit-facts", "restoring ? startOf(restoring) : null", "null"),
    one("job-makes-nothing-urgent", "model/problems/check", "rabbit.jobs?.length !== 0", "false"),
    one("cleared-while-unseen", "monitoring/problem-news", "!problems.get(id))", "!problems.get(id)?.seen)"),
    one("closed-by-hand-reads-cleared", "monitoring/problem-news", "const words = by ?", "const words = false ?"),
    one("urgent-not-posted", "monitoring/problem-news", " && problem.urgent)", " && false)"),
    one(
      "ended-crash-never-posted",
      "monitoring/problem-news",
      "[...this.#owed].filter(([id]) => !",
      "[...this.#owed].filter(([id, { raisedAt }]) => raisedAt && !",
    ),
    one("chat-retry-after-ignored", "monitoring/news", "onError, retryAfterOf,", "onError,"),
    one("unanswered-post-repeated", "monitoring/news", "if (unanswered && isRepeat &&", "if (false &&"),
    one("ack-covers-more-drives", "model/problems/advance", "    ...parts,\n", ""),
    one("ack-covers-a-job", "model/problems/advance", 'urgent && hurts.length > 0 && "(hurts a job)",', ""),
    one("ack-never-narrows", "model/problems/advance", "{ ...given, covers: gravity }", "given"),
    one("later-fault-counts-as-known", "model/problems/advance", "look.isFirstEver && !next.urgent", "true"),
    one("fault-given-to-flux", "actions/open-faults", "if (open.length === 0) return", "if (true) return"),
    one(
      "unseen-fault-given-to-flux",
      "engine/rabbit-facts",
      "!problem.closed &&",
      "problem.seen && !problem.closed &&",
    ),
    one("late-fault-unasked", "actions/open-faults", "(operation && at > 0)", "operation"),
    one("present-fault-closed", "problems/people", "if (!isClosable(problem))", "if (false)"),
    one("anyone-acknowledges", "problems/people", "    needs,\n", "    [],\n"),
    one(
      "ack-erases-notes",
      "problems/people",
      "...noted(problem, caller, note, now),",
      "...noted({ ...problem, notes: [] }, caller, note, now),",
    ),
    one("advice-omits-restore", "model/problems/hardware-checks", ". Then restore it, and NNF counts them again", ""),
    one("link-never-mended", "model/problems/hardware-checks", "isOld || isStillCut ||", "true ||"),
  ),
  ...among(
    "planning",
    one("failed-work-forgotten", "rolls/failed-work", 'if (step.roll?.phase === "failed" &&', "if (false &&"),
    one("safe-after-failed-work", "model/rabbits/swap", "return failed !== undefined &&", "return false &&"),
    one(
      "failed-work-given-to-flux",
      "actions/open-faults",
      '!isRoll || code !== "work-failed"',
      'code !== "work-failed"',
    ),
  ),
  one("warnings-need-no-consent", "requests/confirm", "if (open.length > 0) throw", "if (false) throw"),
  one("reason-not-needed", "requests/confirm", "if (!reason &&", "if (false &&"),
  one("confirmation-not-needed", "requests/confirm", "if (!confirms(", "if (false && !confirms("),
  one("answer-needs-no-consent", "requests/interventions", "if (open.length > 0) throw", "if (false) throw"),
  one(
    "veto-ignores-people",
    "engine/veto",
    "return !dequal(circumstancesOf(services, current, rabbit, read), decidedIn);",
    "return false;",
  ),
];

/** Throws if the code has moved on, so that no sabotage passes for caught, or uncaught, without having been made. */
export function sabotaged({ name, edits }: Sabotage, file: string) {
  let code = fs.readFileSync(path.join(import.meta.dirname, "../..", file), "utf8");
  for (const [, from, to] of edits.filter(([edited]) => edited === file)) {
    if (code === (code = code.replace(from, to))) throw new Error(`${name} no longer fits ${file}: ${String(from)}`);
  }
  return code;
}
