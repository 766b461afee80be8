import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { pod } from "@/lib/model/rabbits/builders.test-support";
import { type Reader, readLog } from "./logs";

function logOf(chunks: string[]) {
  const open = () => Promise.resolve(Readable.from(chunks.map((chunk) => Buffer.from(chunk))));
  return readLog({ api: { open }, caller: {} } as unknown as Reader, pod("csi", { containers: ["main"] }), {});
}

test.each([1100, 2049, 5000])("of %i long lines it keeps the newest, and only whole ones", async (count) => {
  const lines = Array.from({ length: count }, (_, at) => `${`line ${at} `.padEnd(1000, "x")}\n`);
  const { log, cut } = await logOf(lines);
  expect([cut, log === lines.slice(-1047).join("")]).toEqual([true, true]);
});

test("of one huge line it keeps the end", async () => {
  const { log, cut } = await logOf(["word ".repeat(500_000), "last\n"]);
  expect([cut, log.slice(-10)]).toEqual([true, "word last\n"]);
});

test("a colour goes, also one that arrives in two parts", async () =>
  expect(await logOf(["\x1b[3", "1mERROR\x1b[0m\n"])).toMatchObject({ log: "ERROR\n", cut: false }));
