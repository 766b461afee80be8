import type * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { rabbitsNamed } from "@/lib/model/objects/rabbits-named";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { Problem } from "@/lib/model/problems/problem";
import {
  acknowledge,
  type Acting,
  type ActNeeds,
  addNote,
  close,
  report,
  takeBack,
} from "@/lib/maintenance/problems/acts";
import { Refusal } from "@/lib/common/refusal";
import { badFields } from "@/lib/common/field-faults";
import type { JobReads } from "@/lib/record/jobs/start-jobs";
import { type Call, endpoint } from "@/lib/server/api/endpoint";
import { rabbitName } from "@/lib/server/api/schemas/fleet-schemas";
import * as schemas from "@/lib/server/api/schemas/problem-schemas";
import { requireRabbit } from "@/lib/server/api/reads";
import { requireReady } from "@/lib/server/api/require-ready";

type Needs = ActNeeds & { cache: ClusterCache; jobReads: JobReads };

const CLOSED_A_PAGE = 500;
const FAR_FUTURE = Date.parse("9999-01-01");

/** The rabbits that a hostlist names. One that has left the fleet is accepted if it ever had a problem. */
function rabbitsCalled({ cache, problems }: Needs, hostlist: string): string[] {
  const names = expandHostlist(hostlist);
  const gone = new Set(problems.everOn(names.filter((name) => !cache.rabbit(name))));
  return [...gone, ...rabbitsNamed(cache.index, names.filter((name) => !gone.has(name)).join())];
}

async function list(needs: Needs, { rabbit, code, closed, since, until, cursor }: z.output<typeof schemas.query>) {
  const { cache, problemWatch, jobReads } = needs;
  requireReady(cache);
  await jobReads.inspector.awaitFirstReads();
  const store = problemWatch.current();
  const stale = !cache.live;
  const rabbits = rabbit === undefined ? undefined : rabbitsCalled(needs, rabbit);
  if (!closed) {
    const misplaced = Object.entries({ since, until, cursor }).filter(([, value]) => value !== undefined);
    if (misplaced.length > 0)
      throw badFields(misplaced.map(([field]) => ({ field, fault: "is only for closed ones" })));
    const wanted = rabbits && new Set<string | null>(rabbits);
    const matches = (problem: Problem) => (wanted?.has(problem.rabbit) ?? true) && (!code || problem.code === code);
    return { stale, problems: store.all().filter(matches), next: null };
  }
  const period = { since: since ?? 0, until: until ?? FAR_FUTURE };
  if (period.since >= period.until) throw new Refusal(400, "bad-period", "The period must end after it begins.");
  // Closed problems are searched in the database, so write out the latest changes first.
  store.save();
  const found = store.closedIn(period, { rabbits, code, before: cursor, limit: CLOSED_A_PAGE + 1 });
  const problems = found.slice(0, CLOSED_A_PAGE);
  return { stale, problems, next: found.length > CLOSED_A_PAGE ? String(problems.at(-1)?.number) : null };
}

async function act(needs: Needs, { caller }: Call, change: (acting: Acting) => Promise<Problem[]>) {
  const { cache } = needs;
  requireReady(cache);
  const problems = await change({ ...needs, caller });
  return { stale: !cache.live, problems };
}

const reply = schemas.problems;
const { oneId, manyIds, acknowledgement, withText } = schemas;
/**
 * Each route that acts on a problem has a twin that takes many ids in its body, since a URL has no room for those of
 * 700 stuck jobs. The twin changes all of the problems or none.
 */
const ON_MANY = "The same for many problems at once";

export const PROBLEM_ENDPOINTS = {
  problems: endpoint(
    {
      route: "GET /problems",
      summary: "The open problems, urgent ones first, or the closed ones",
      input: schemas.query,
      reply: schemas.page,
    },
    list,
  ),
  ack: endpoint(
    {
      route: "POST /problems/{id}/ack",
      summary: "Mark a problem as known, until it worsens",
      input: oneId.extend(acknowledgement),
      reply,
    },
    (needs: Needs, { id, ...given }, call) => act(needs, call, (acting) => acknowledge(acting, [id], given)),
  ),
  ackMany: endpoint(
    { route: "POST /problems/ack", summary: ON_MANY, input: manyIds.extend(acknowledgement), reply },
    (needs: Needs, { ids, ...given }, call) => act(needs, call, (acting) => acknowledge(acting, ids, given)),
  ),
  unack: endpoint(
    { route: "POST /problems/{id}/unack", summary: "Take an acknowledgement back", input: oneId, reply },
    (needs: Needs, { id }, call) => act(needs, call, (acting) => takeBack(acting, [id])),
  ),
  unackMany: endpoint(
    { route: "POST /problems/unack", summary: ON_MANY, input: manyIds, reply },
    (needs: Needs, { ids }, call) => act(needs, call, (acting) => takeBack(acting, ids)),
  ),
  note: endpoint(
    { route: "POST /problems/{id}/notes", summary: "Add a note to a problem", input: oneId.extend(withText), reply },
    (needs: Needs, { id, text }, call) => act(needs, call, (acting) => addNote(acting, [id], text)),
  ),
  noteMany: endpoint(
    { route: "POST /problems/notes", summary: ON_MANY, input: manyIds.extend(withText), reply },
    (needs: Needs, { ids, text }, call) => act(needs, call, (acting) => addNote(acting, ids, text)),
  ),
  close: endpoint(
    {
      route: "POST /problems/{id}/close",
      summary: "Close a problem that no check finds present",
      input: oneId.extend(withText),
      reply,
    },
    (needs: Needs, { id, text }, call) => act(needs, call, (acting) => close(acting, [id], text)),
  ),
  closeMany: endpoint(
    { route: "POST /problems/close", summary: ON_MANY, input: manyIds.extend(withText), reply },
    (needs: Needs, { ids, text }, call) => act(needs, call, (acting) => close(acting, ids, text)),
  ),
  reportProblem: endpoint(
    {
      route: "POST /rabbits/{name}/problems",
      summary: "Report a problem that Warren cannot see",
      input: rabbitName.extend(withText),
      reply,
    },
    (needs: Needs, { name, text }, call) =>
      act(needs, call, (acting) => report(acting, requireRabbit(needs.cache, name).name, text)),
  ),
};
