import { afterEach, expect, test, vi } from "vitest";
import type { Api } from "@/lib/cluster/connection/api";
import { ago, NNF_PODS, pod, rabbit } from "@/lib/model/rabbits/builders.test-support";
import { EventLists } from "./event-lists";
import { eventsOfJob, eventsOfRabbit } from "./events";
import { linesToKeep } from "./keep-evidence";

afterEach(() => void vi.useRealTimers());

const event = (about: string, reason: string, more: object = {}) => {
  const [kind, name] = about.split(" ");
  return { metadata: { creationTimestamp: ago(60) }, involvedObject: { kind, name }, reason, ...more };
};
const on = (host: string) => ({ source: { host } });

/** A fake API server that returns two Events on each page. */
function listsOf(byNamespace: Record<string, object[] | "hangs">) {
  const read = vi.fn<Api["read"]>((path, { query, signal } = {}) => {
    const items = byNamespace[path.split("/")[4] ?? ""] ?? [];
    if (items === "hangs")
      return new Promise((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason as Error)));
    const end = Number(query?.continue ?? 0) + 2;
    const metadata = { continue: end < items.length ? String(end) : "" };
    return Promise.resolve({ metadata, items: items.slice(end - 2, end) });
  });
  return { read, lists: new EventLists({ read } as Pick<Api, "read">) };
}

const OF_NODE_MANAGERS = [
  event("Pod nnf-node-manager-gone", "Killing", on("rabbit1")),
  event("Pod nnf-node-manager-gone", "TaintManagerEviction"),
  event("Pod nnf-node-manager-brief", "Scheduled", { message: "Successfully assigned nnf-system/x to rabbit1" }),
  event("DaemonSet nnf-node-manager", "SuccessfulDelete", { message: "Deleted pod: nnf-node-manager-gone" }),
  event("DaemonSet nnf-node-manager", "FailedCreate", { message: "Error creating: exceeded quota" }),
  event("Pod nnf-node-manager-new", "FailedScheduling"),
  event("Pod nnf-node-manager-other", "BackOff", on("rabbit10")),
  event("Pod nnf-node-manager-other", "FailedScheduling"),
  event("DaemonSet nnf-node-manager", "FailedDaemonPod", { message: "Found failed daemon pod a/b on node rabbit10," }),
];

test("a rabbit has its deleted pods' Events, and those of a pod that cannot be made only while it lacks one", async () => {
  const { lists, read } = listsOf({ "nnf-system": OF_NODE_MANAGERS });
  const reasonsWith = async (pods: typeof NNF_PODS) =>
    (await lists.read(eventsOfRabbit(rabbit({ pods })))).events?.map(({ reason }) => reason);
  const past = ["Killing", "TaintManagerEviction", "Scheduled", "SuccessfulDelete"];
  expect(await reasonsWith([])).toEqual([...past, "FailedCreate", "FailedScheduling"]);
  read.mockClear();
  expect(await reasonsWith(NNF_PODS)).toEqual(past);
  expect(read).not.toHaveBeenCalled();
});

test("a list that hangs is named, and the rest are kept, without their colours", async () => {
  vi.useFakeTimers();
  const failed = event("Pod other", "Failed", { message: "\x1b[31mno such image\x1b[0m" });
  const { lists } = listsOf({ "nnf-system": "hangs", monitoring: [failed] });
  const reply = lists.read(eventsOfRabbit(rabbit({ pods: [pod("other")] })));
  await vi.runAllTimersAsync();
  expect(await reply).toMatchObject({
    events: [{ about: "other", message: "no such image" }],
    unread: "Events in nnf-system cannot be read: no answer came within 15s.",
  });
});

test("a job has the Events of its containers, and none of a job with a longer id", async () => {
  const all = ["Workflow fluxjob-1", "Pod fluxjob-1-launcher", "Workflow fluxjob-12"].map((about) => event(about, ""));
  const { events } = await listsOf({ default: all }).lists.read(eventsOfJob("default", "fluxjob-1"));
  expect(events?.map(({ about }) => about)).toEqual(["Workflow fluxjob-1", "fluxjob-1-launcher"]);
});

test("an outage's entry keeps a warning before routine Events, holds no secret, and says what it lacks", () => {
  const routine = { time: ago(1), type: "Normal", about: "a-pod", reason: "Started", message: "", count: 1 };
  const warning = { ...routine, time: ago(60), type: "Warning", reason: "Failed", message: "api_key=hunter2" };
  const events = [...Array.from({ length: 20 }, () => routine), warning];
  expect(linesToKeep({ events, unread: "Some cannot be read." }).slice(14)).toEqual([
    `${ago(60)} a-pod: Failed: api_key=[removed]`,
    "Not kept: 6 other Events.",
    "Some cannot be read.",
  ]);
});
