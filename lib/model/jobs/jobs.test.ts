import { expect, test } from "vitest";
import { fileSystem, rabbit, type Scene, servers, workflow } from "@/lib/model/rabbits/builders.test-support";

const workflows = [workflow("j")];
const own = servers("workflow", "j");
const on = (host: string) => [{ key: "default/j", hosts: [host] }];
const systemconfigurations = [{ key: "default/default", computes: new Map([["rabbit1", ["unlinked"]]]) }];
const inState = (state: string, ready: boolean) => ({ workflows: [workflow("j", { state, ready })], servers: [own] });
const freed = servers("workflow", "j", { rabbit1: 0, rabbit2: 100 });
const tearingDown = (...all: (typeof own)[]) => ({ ...inState("Teardown", false), servers: all });
const pool = (...persistentstorageinstances: ReturnType<typeof fileSystem>[]) => ({
  servers: [servers("persistent", "mgs")],
  persistentstorageinstances,
});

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
  ["the rabbit's own cores", { workflows, computes: on("rabbit1") }, [["cores"]]],
  ["the pool MGS of its Lustre", { workflows, ...pool(fileSystem("mgs", [], ["j-0"])) }, [["mgs"]]],
  [
    "the MGS of a file system that it uses",
    { workflows, ...pool(fileSystem("mgs", [], ["home-2"]), fileSystem("home-2", ["j"])) },
    [["mgs"]],
  ],
  [
    "the MGS of a file system with a name like its own",
    { workflows, ...pool(fileSystem("mgs", [], ["j-0"]), fileSystem("j-0")) },
    [],
  ],
  ["a Teardown that is done here, and stuck elsewhere", { ...tearingDown(freed), computes: on("rabbit1-compute") }, []],
  ["a Teardown with one of two allocations left", tearingDown(freed, { ...own, key: "default/j-1" }), [["storage"]]],
  ["a Teardown of which NNF has reported nothing", tearingDown({ ...freed, empty: [] }), [["storage"]]],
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
