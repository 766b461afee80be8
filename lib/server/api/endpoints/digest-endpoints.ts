import * as z from "zod";
import type { ClusterCache } from "@/lib/cluster/cache";
import { type Clock, isoTime } from "@/lib/common/clock";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";
import { type DigestNeeds, digestOf } from "@/lib/server/live/digest";
import { endpoint } from "@/lib/server/api/endpoint";
import { optional, time } from "@/lib/server/api/fields";
import { requireReady } from "@/lib/server/api/require-ready";
import { changes } from "@/lib/server/api/schemas/history-schemas";
import { digestLineSchema } from "@/lib/server/live/digest-schemas";

type Needs = DigestNeeds & { cache: ClusterCache; problemWatch: ProblemWatch; clock: Clock };

const reply = z.object({
  until: z.string().describe("The server's time, to be sent as since the next time"),
  lines: z.array(digestLineSchema),
  isWhole: z.boolean().describe("False where the record has more entries than were read"),
  unwatchedSeconds: changes.shape.unwatchedSeconds,
});

export const DIGEST_ENDPOINTS = {
  digest: endpoint(
    {
      route: "GET /digest",
      summary: "What began, ended and was noted since a time, with who",
      input: z.object({ since: optional(time.transform(Date.parse)).describe("Now, if left out") }),
      reply,
    },
    async (needs: Needs, given) => {
      const { cache, history, problemWatch, clock } = needs;
      requireReady(cache);
      await history.readAll();
      problemWatch.current().save();
      const until = clock.now();
      const period = { since: Math.min(given.since ?? until, until), until };
      return { until: isoTime(until), ...(await digestOf(needs, period)) };
    },
  ),
};
