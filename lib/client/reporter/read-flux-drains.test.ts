import { expect, test } from "vitest";
import { FAILED_UNMOUNT, LOST_LINK } from "@/lib/model/flux/drains";
import { parseDrainLog, reasonsIn } from "./read-flux-drains";

const line = (timestamp: number, name: string, reason?: string) =>
  JSON.stringify({ timestamp, name, context: { nodelist: "node[1-2]", reason } });
const [FIRST, AGAIN] = [line(1000.4, "drain", LOST_LINK), line(3000, "drain", LOST_LINK)];

test.each([
  ["a hidden one", [line(1, "restart"), FIRST, line(2000, "drain", "fan")], [LOST_LINK, "fan"]],
  ["none from before an undrain", [line(5, "drain", "fan"), line(9, "undrain"), FIRST], [LOST_LINK]],
  ["all that outlast a restart", [FIRST, line(2000, "restart"), AGAIN], [LOST_LINK]],
  ["nothing, where a restart has dropped the first", [line(2000, "restart"), AGAIN], null],
  ["nothing, where the journal was too long", [line(2000, "truncate"), AGAIN], null],
  ["a failed unmount, even so", [line(2000, "truncate"), line(2500, "drain", FAILED_UNMOUNT)], [FAILED_UNMOUNT]],
  ["nothing, where it cannot be read", [], null],
])("of a node's drains, the eventlog gives %s", (_what, lines, expected) => {
  expect(reasonsIn(parseDrainLog(lines.join("\n")), { name: "node2", since: 1000, reason: LOST_LINK })).toEqual(
    expected,
  );
});
