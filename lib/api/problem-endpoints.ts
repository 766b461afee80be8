import * as z from "zod";
import { isBlank } from "@/lib/common/words";
import { tidyText } from "@/lib/model/outages/notes-text";
import { type Acknowledgement, problemsCalled, setKnown } from "@/lib/problems/acknowledge";
import { type Call, endpoint } from "./endpoint";
import { nothing, optional, text, time, words } from "./fields";
import { requireReady } from "./require-ready";

const problem = z.looseObject({
  id: z.string(),
  code: z.string(),
  urgent: z.boolean(),
  rabbit: text,
  text: z.string(),
  remedy: z.string(),
  since: z.string().describe("When Warren first saw it"),
  raisedAt: z.string().describe("When it last worsened or came back from being known, or else the same as since"),
  ack: z.looseObject({ by: z.string(), note: z.string(), since: z.string(), until: text }).nullable(),
});
const reply = z.looseObject({ stale: z.boolean(), problems: z.array(problem) });
const named = z.object({ id: z.string().trim().toLowerCase().describe("Its part before the colon can be a hostlist") });

async function change({ services, maintenance, feed, caller }: Call, id: string, given: Acknowledgement | null) {
  requireReady(services);
  const read = () => feed.currentProblems().all();
  await setKnown(maintenance, { list: feed.problems, read }, caller, id, given);
  return { stale: !services.cache.live, problems: problemsCalled(read(), id) };
}

export const PROBLEM_ENDPOINTS = {
  problems: endpoint(
    { route: "GET /problems", summary: "Every problem, urgent ones first", input: nothing, reply },
    ({ services, feed }) => {
      requireReady(services);
      return { stale: !services.cache.live, problems: feed.currentProblems().all() };
    },
  ),
  ack: endpoint(
    {
      route: "POST /problems/{id}/ack",
      summary: "Mark a problem as known, until it worsens",
      input: named.extend({
        note: words.refine((note) => !isBlank(note), "is empty"),
        until: optional(time),
        seen: optional(time).describe("The raisedAt that you saw. If it has worsened since, the request is refused"),
      }),
      reply,
    },
    (call, { id, note, ...rest }) => change(call, id, { note: tidyText(note, note.length), ...rest }),
  ),
  unack: endpoint(
    { route: "POST /problems/{id}/unack", summary: "Take that back", input: named, reply },
    (call, { id }) => change(call, id, null),
  ),
};
