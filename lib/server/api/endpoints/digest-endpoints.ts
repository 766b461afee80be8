import * as z from "zod";
import { looseObject as object, array, string, boolean, number } from "zod";
import { isoTime } from "@/lib/common/clock";
import { digestOf } from "@/lib/server/live/digest";
import { endpoint } from "@/lib/server/api/endpoint";
import { optional, text, time } from "@/lib/server/api/fields";
import { requireReady } from "@/lib/server/api/require-ready";

const reply = object({
  until: string().describe("The server's time, to be sent as since the next time"),
  lines: array(
    object({ topic: z.enum(["began", "ended", "noted"]), name: string(), text: string(), by: text, path: string() }),
  ),
  isWhole: boolean().describe("False where the record has more entries than were read"),
  unwatchedSeconds: number(),
});

export const DIGEST_ENDPOINTS = {
  digest: endpoint(
    {
      route: "GET /digest",
      summary: "What began, ended and was noted since a time, with who",
      input: z.object({ since: optional(time.transform(Date.parse)).describe("Now, if left out") }),
      reply,
    },
    async ({ services, problemWatch }, given) => {
      requireReady(services);
      await services.history.readAll();
      problemWatch.current().save();
      const until = services.clock.now();
      const period = { since: Math.min(given.since ?? until, until), until };
      return { until: isoTime(until), ...(await digestOf(services, period)) };
    },
  ),
};
