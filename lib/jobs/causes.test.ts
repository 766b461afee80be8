import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DRAINED, NOW } from "@/lib/model/rabbits/builders.test-support";
import { jobOnDrainedRemedy } from "@/lib/model/problems/remedies";
import { metadata, minutesAgo, startSite } from "./site.test-support";

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

const mount = (node: string, status?: object, more: object = {}) => ({
  metadata: metadata(node, more),
  spec: { node, desiredState: "unmounted" },
  status,
});
const at = (state: string, ready: boolean) => ({ mounts: [{ state, ready }] });

test("equal causes are one line, the worst first, even when each names its own node", async () => {
  const site = startSite();
  const busy = (node: string) => ({ ...at("unmounted", false), error: { debugMessage: `/mnt is busy on\n${node}` } });
  site.parts.clientmounts = [
    ...Array.from({ length: 5000 }, (_, index) => mount(`node${100 + 2 * index}`, at("mounted", true))),
    ...["node1", "node2"].map((node) => mount(node, busy(node))),
    mount("node3", at("unmounted", true)),
    mount("rabbit1"),
  ];
  site.job("PostRun", false, 90);
  const { causes, cause, waitsOn } = await site.detail();
  expect(causes).toMatchObject([
    { kind: "compute", hostlist: "node[1-2]", message: "Failed to unmount: /mnt is busy on NODE" },
    { kind: "rabbit", hostlist: "rabbit1", message: "Has never answered." },
    { kind: "compute", count: 5000, message: "Has not begun to unmount." },
  ]);
  expect(cause).toBe(
    "Waiting 1h 30m for 5,002 computes and rabbit1 to unmount; node1 and node2 report an error; rabbit1 has never answered.",
  );
  expect(waitsOn).toHaveLength(5003);
});

test("in Teardown, a compute that keeps its mount is the cause, and not the rabbits that wait for it", async () => {
  const site = startSite();
  site.parts.clientmounts = [mount("node7", at("unmounted", true), { deletionTimestamp: minutesAgo(80) })];
  site.job("Teardown", false, 90);
  site.servers({ rabbit1: 5, rabbit2: 5 });
  expect((await site.detail()).waitsOn).toMatchObject([{ name: "node7" }]);
});

test("in Teardown, the storage of a persistent file system that the job made holds nothing up", async () => {
  const site = startSite();
  const deleted = { deletionTimestamp: minutesAgo(80) };
  site.parts.nnfnodestorages = [{ metadata: metadata("rabbit1") }, { metadata: metadata("rabbit2", deleted) }];
  site.job("Teardown", false, 90);
  expect((await site.detail()).waitsOn).toMatchObject([{ name: "rabbit2" }]);
});

test("a copy of Lustre belongs to no one rabbit, and still gives NNF's message", async () => {
  const site = startSite();
  const status = { state: "Finished", status: "Failed", message: "no space" };
  site.parts.nnfdatamovements = [{ metadata: metadata("nnf-dm-system"), status }];
  site.job("DataOut", false, 5);
  expect(await site.detail()).toMatchObject({
    stuck: true,
    waitsOn: [],
    causes: [{ kind: null, message: "The copy failed: no space" }],
  });
});

test("a drained rabbit gets the advice that it gets everywhere, before anything that ends the job", async () => {
  const site = startSite(DRAINED);
  site.job("Teardown", false, 90);
  site.servers({ rabbit1: 5 });
  const [first, ...rest] = (await site.detail()).advice;
  expect(first?.text).toContain(jobOnDrainedRemedy({ disabled: false }));
  expect(rest.map(({ command }) => command)).toEqual([
    "flux job raise --type=dws-epilog-timeout f2",
    "flux post-job-event f2 epilog-finish name=dws-epilog",
  ]);
});

test("free text in an object never reaches a command", async () => {
  const site = startSite();
  site.parts.clientmounts = [{ ...mount("node1"), spec: { node: "a' b", desiredState: "mounted" } }];
  site.job("PreRun", false, 90, { spec: { jobID: "1; date" } });
  expect((await site.detail()).advice.map(({ command }) => command)).toEqual([
    "pdsh -w 'node1' systemctl status nnf-clientmount",
    "flux cancel 1",
  ]);
});

test("Slurm's job gets Slurm's command, and one that is not stuck gets none", async () => {
  const site = startSite();
  site.job("DataOut", false, 90, { spec: { wlmID: "slurm", jobID: 12 } });
  expect((await site.detail()).advice.at(-1)?.command).toBe("scancel --hurry 12");
  site.job("DataOut", false, 1);
  expect((await site.detail()).advice).toEqual([]);
});
