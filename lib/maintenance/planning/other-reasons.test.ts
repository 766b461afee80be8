import { expect, test } from "vitest";
import { ago, NOW, rabbit } from "@/lib/model/rabbits/builders.test-support";
import { signedAnnotations } from "@/lib/model/outages/reason-annotations";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { otherReasons } from "./other-reasons";

/** Each rabbit is given as "who:reason". */
function warned(actor: string, ...outages: string[]) {
  const batch = outages.map((outage, at) => {
    const [by = "", reason = ""] = outage.split(":");
    const outside = by === "Flux" && {
      annotations: { disable_reason: reason, disable_date: "2025-03-02 10:00:00.1" },
      stateWriter: { manager: "OpenAPI-Generator", time: ago(60) },
    };
    const written = outside || { annotations: signedAnnotations("disable", { by, reason }, new Date(NOW)) };
    const storage = { key: `r${at}`, disabled: true, ...written };
    return { situation: { rabbit: rabbit({ storage }) }, stages: [{ kind: "enable" as const }] };
  });
  return [...otherReasons(batch, actor).keys()];
}

test.each<[string, string[], string[]]>([
  ["one that Flux disabled", ["alice:coolant", "alice:coolant", "Flux:timeout"], ["r2"]],
  ["that, even alone", ["Flux:timeout"], ["r0"]],
  ["another person's, although they are more", ["alice:coolant", "bob:drive", "bob:drive"], ["r1", "r2"]],
  ["her own from another day", ["alice:coolant", "alice:coolant", "alice:drive"], ["r2"]],
  ["none of a cabinet that the last shift took out", ["bob:coolant", "bob:coolant"], []],
  ["the odd one of such a cabinet", ["bob:coolant", "bob:coolant", "carol:drive"], ["r2"]],
  ["both, where no reason is the usual one", ["bob:coolant", "carol:drive"], ["r0", "r1"]],
])("alice is warned about %s", (_, outages, names) => {
  expect(warned("alice", ...outages)).toEqual(names);
});

test.each([
  ["alice", []],
  ["bob", ["rabbit1"]],
])("%s restores one rabbit that alice disabled, and then drained in other words", (actor, names) => {
  const noted = (kind: "disable" | "drain", reason: string) =>
    signedAnnotations(kind, { by: "alice", reason, nodeUid: "rabbit1-uid" }, new Date(NOW));
  const annotations = { ...noted("disable", "dead drives"), ...noted("drain", "replace them") };
  const taints = DRAIN_TAINTS.map((taint) => ({ ...taint, timeAdded: ago(0) }));
  const out = rabbit({ storage: { disabled: true, annotations }, node: { taints } });
  const batch = [{ situation: { rabbit: out }, stages: [{ kind: "undrain" }, { kind: "enable" }] }];
  expect([...otherReasons(batch, actor).keys()]).toEqual(names);
});
