import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import { indexOf } from "@/lib/model/rabbits/builders.test-support";
import { Memories } from "./memories";

test("the cache is behind until each kind's watch has shown the write to it", () => {
  const index = indexOf({});
  const cache = Object.assign(new EventEmitter(), { index });
  const memories = new Memories({ cache, operations: new EventEmitter(), clock: { elapsed: () => 0 } });
  const watch = (kind, resourceVersion) => index.put(kind, { ...index.tables[kind].get("rabbit1"), resourceVersion });

  memories.of("rabbit1").wrote.set("storages", { at: 1, version: "900" }).set("nodes", { at: 2, version: "901" });
  expect(memories.unwatchedWriteAt("rabbit1")).toBe(2);
  watch("nodes", "901");
  expect(memories.unwatchedWriteAt("rabbit1")).toBe(1);
  watch("storages", "900");
  expect(memories.unwatchedWriteAt("rabbit1")).toBeNull();
});
