import * as z from "zod";
import { type PauseRulesNeeds, setRules } from "@/lib/maintenance/rules/pause-rules";
import type { Feed } from "@/lib/server/live/feed";
import { unknownAmong } from "@/lib/model/problems/problem";
import { eventStream } from "@/lib/server/live/stream";
import { endpoint } from "@/lib/server/api/endpoint";
import { nothing } from "@/lib/server/api/fields";
import { troublesIn } from "@/lib/server/api/released-problems";
import { overviewSchema } from "@/lib/server/live/message-schemas";
import { troubleSchema } from "@/lib/server/peers/summary-schemas";
import type { Access } from "@/lib/server/sign-in/access";

type Needs = { feed: Feed; access: Access };

const overviewReply = overviewSchema.extend({
  troubles: z.array(troubleSchema).describe("In short, the problems that are about no one rabbit and are not known"),
});

function overviewOf(feed: Feed) {
  const overview = feed.overview();
  return { ...overview, troubles: troublesIn(unknownAmong(overview.problems)) };
}

const rulesSwitch = (wanted: "pause" | "resume", summary: string) =>
  endpoint(
    { route: `POST /rules/${wanted}`, summary, input: nothing, reply: overviewReply },
    async (needs: Needs & PauseRulesNeeds, _nothing, { caller }) => {
      await setRules(needs, caller, wanted);
      return overviewOf(needs.feed);
    },
  );

export const SITE_ENDPOINTS = {
  overview: endpoint(
    {
      route: "GET /overview",
      summary: "The connection, the limits' use and the rules",
      input: nothing,
      reply: overviewReply,
    },
    ({ feed }: Needs) => overviewOf(feed),
  ),
  stream: endpoint(
    {
      route: "GET /stream",
      summary: "A snapshot of the fleet, then its changes. Each event's data is a StreamMessage",
      input: nothing,
      reply: "text/event-stream",
    },
    ({ feed, access }: Needs, _nothing, { headers, hangUp }) => eventStream(feed, () => access.admit(headers), hangUp),
  ),
  pauseRules: rulesSwitch("pause", "Pause the rules on node conditions"),
  resumeRules: rulesSwitch("resume", "Resume them"),
};
