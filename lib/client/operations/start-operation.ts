// From a request to an operation: preview, consent, confirm.
import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { isBlank } from "@/lib/common/words";
import type { Plan } from "@/lib/maintenance/planning/plan";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { codesIn, type Consenting, howToSkip, mayAsk, obtainConsent } from "./consent";
import { Stop } from "@/lib/client/exit";
import { type Formatted, printHostlist } from "@/lib/client/output/listing";
import { actingIn, byHostlist, findingLines, previewLines } from "@/lib/client/output/preview";
import { RefusedByServer, type Server } from "@/lib/client/server";
import { ask, print, printJson, say, verbatim } from "@/lib/client/output/terminal";

export type Starting = Consenting & Formatted & { reason?: string; skip?: string[] };

/** If the plan has changed by the time it is confirmed, the new one is shown. This many are shown at most. */
const MOST_PREVIEWS = 4;

const blockersIn = ({ rabbits }: Plan) =>
  rabbits.flatMap(({ findings }) => findings.filter(({ level }) => level === "blocker"));

function blocked(plan: Plan, message: string): Stop {
  return new Stop(blockersIn(plan).some(({ code }) => code === "stale") ? "unreachable" : "refused", message);
}

/** Asks for a plan. If some rabbits have a warning that --skip names, it asks again without them. */
export async function previewOf(server: Server, request: object, { skip }: Starting): Promise<Plan> {
  const plan = await server.post<Plan>("/plans", request);
  const skipped = plan.rabbits.flatMap(({ name, findings }) =>
    findings.filter(({ code }) => skip?.includes(code)).map(({ message }) => ({ name, message })),
  );
  if (skipped.length === 0) return plan;
  say(
    ...byHostlist(skipped, ({ message }) => message).map(({ rabbits, message }) => `Left out, ${rabbits}: ${message}`),
  );
  const names = new Set(skipped.map(({ name }) => name));
  const rest = plan.rabbits.flatMap(({ name }) => (names.has(name) ? [] : name));
  if (rest.length === 0) throw new Stop("refused", "That leaves no rabbit. Nothing was changed.");
  return previewOf(server, { ...request, targets: compressHostlist(rest) }, { skip });
}

export function printPlan(plan: Plan, { output }: Formatted): void {
  if (output === "json") printJson(plan);
  else if (output === "hostlist") printHostlist(actingIn(plan).map(({ name }) => name));
  else {
    const commands = plan.commands.flatMap((command) => command.split("\n")).map((line) => verbatim(`  ${line}`));
    print([
      ...previewLines(plan, { isWhole: true }),
      ...(commands.length > 0 ? ["", "The same with kubectl:", ...commands] : []),
    ]);
  }
  if (blockersIn(plan).length > 0) throw blocked(plan, "Some of it is blocked.");
}

/** Prints the notice for users. With a blocked rabbit it prints none, as the notice would omit that rabbit's users. */
export function printNotice(plan: Plan): void {
  const { notice, rabbits } = plan;
  if (blockersIn(plan).length > 0) {
    say(...findingLines(rabbits.filter(({ verdict }) => verdict === "blocked")));
    throw blocked(plan, "Some of it is blocked, so there is no notice.");
  }
  if (notice === null) throw new Stop("refused", "It would take nothing from any user, so there is no notice.");
  print(notice.split("\n").map(verbatim));
}

async function reasonFor({ action }: Plan, options: Starting): Promise<string | undefined> {
  if (options.reason || !DESCRIPTORS[action].needsReason) return options.reason;
  const reason = mayAsk(options) && (await ask("Reason:"));
  if (!reason || isBlank(reason)) throw new Stop("usage", "Give a reason with -r. Nothing was changed.");
  return reason;
}

/** Resolves to the operation's id. */
export async function startOperation(server: Server, first: Plan, options: Starting): Promise<string> {
  let plan = first;
  let { reason } = options;
  for (let previews = 1; ; previews++) {
    say(...previewLines(plan));
    // With --yes, even a plan that is wholly blocked is sent. The server refuses it, and the attempt is then on record.
    const isAllBlocked = plan.rabbits.every(({ verdict }) => verdict === "blocked");
    if (isAllBlocked && !options.yes) throw blocked(plan, "Nothing was changed.");
    const acknowledge = codesIn(plan.rabbits.flatMap(({ findings }) => findings));
    if (!isAllBlocked) {
      reason = await reasonFor(plan, { ...options, reason });
      // If only some rabbits are blocked, a script must add `--accept blocked`. Otherwise a mistyped name would leave
      // its batch half done.
      const inPart = blockersIn(plan).length > 0 ? ["blocked"] : [];
      const safer = howToSkip(acknowledge.filter((code) => !options.accept?.includes(code)));
      await obtainConsent(options, [...acknowledge, ...inPart], { typed: plan.confirmation, safer });
    }
    try {
      const { confirmation, id: planId } = plan;
      const body = { planId, reason, confirmation, acknowledge, acceptChangedSteps: true };
      return (await server.post<ReplyOf<"confirm">>("/operations", body)).id;
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      if (!(error instanceof RefusedByServer)) {
        throw new Stop(error.why, `${error.message} The request may have arrived: see "warren operations".`);
      }
      if (isAllBlocked) throw blocked(plan, "Nothing was changed.");
      if (!error.reply.plan || previews === MOST_PREVIEWS) throw error;
      say(error.message);
      plan = error.reply.plan;
    }
  }
}
