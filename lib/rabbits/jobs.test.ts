import { expect, test } from "vitest";
import { fileSystem, rabbit, type Scene, servers, workflow } from "./builders.test-support";

const workflows = [workflow("j")];
const own = servers("workflow", "j");
const on = (host: string) => [{ key: "default/j", hosts: [host] }];
const systemconfigurations = [{ key: "default/default", computes: new Map([["rabbit1", ["unlinked"]]]) }];
const inState = (state: string, ready: boolean) => ({ workflows: [workflow("j", { state, ready })], servers: [own] });

test.each<[string, Scene["more"], string[][]]>([
  ["its storage", { workflows, servers: [own] }, [["storage"]]],
  ["storage not yet made", { workflows, servers: [servers("workflow", "j", { rabbit1: 0 })] }, [["storage"]]],
  ["its computes alone", { workflows, computes: on("rabbit1-compute") }, [["computes"]]],
  ["a compute that is only configured", { workflows, computes: on("unlinked"), systemconfigurations }, [["computes"]]],
  [
    "a file system, from computes elsewhere",
    { workflows, servers: [servers("persistent", "fs")], persistentstorageinstances: [fileSystem("fs", ["j"])] },
    [["persistent"]],
  ],
  ["two links", { workflows, servers: [own], computes: on("rabbit1-compute") }, [["storage", "computes"]]],
  ["another rabbit", { workflows, servers: [servers("workflow", "j", { rabbit2: 1 })], computes: on("far") }, []],
  ["Setup", inState("Setup", false), [["storage"]]],
  ["an unfinished Teardown", inState("Teardown", false), [["storage"]]],
  ["a finished Teardown", inState("Teardown", true), []],
  ["a state that Warren does not know", inState("Migrate", true), [["storage"]]],
])("jobs by %s", (_, more, links) => {
  expect(rabbit({ more }).jobs?.map((job) => job.links)).toEqual(links);
});

test("a job with several Servers is one job, with their sum", () => {
  const more = { workflows, servers: [own, { ...own, key: "default/j-1" }] };
  expect(rabbit({ more }).jobs).toMatchObject([{ workflow: "j", bytes: 200 }]);
});

test.each<Scene>([
  { unreadable: ["workflows"] },
  { unreadable: ["servers"] },
  { unreadable: ["computes"] },
  { unreadable: ["persistentstorageinstances"], fileSystem: "fs" },
  { unreadable: ["systemconfigurations"], storage: { computes: [] } },
])("jobs are unknown, not none, without $unreadable", (scene) => {
  expect(rabbit(scene).jobs).toBeNull();
});

test("storage that waiting does not free is no job, and is shown as what it is", () => {
  const more = { servers: [servers("persistent", "a"), servers("system", "b"), servers("workflow", "c")] };
  const { jobs, standing } = rabbit({ more });
  expect(jobs).toEqual([]);
  expect(standing?.map(({ kind }) => kind)).toEqual(["persistent", "system", "leftover"]);
  expect(rabbit({ more, unreadable: ["servers"] }).standing).toBeNull();
});
