// The terms of a request: when it runs and how many at once, and for a roll, what counts as done.
import type { Ask } from "@/lib/maintenance/planning/ask";

export type Terms = Pick<
  Ask,
  | "notBefore"
  | "window"
  | "dueBy"
  | "atOnce"
  | "run"
  | "workEnds"
  | "expectFirmware"
  | "expectReboot"
  | "healthyFor"
  | "stopAfter"
  | "firstWave"
>;

export const ROLL_DEFAULTS: Terms = { atOnce: 1, workEnds: "report", stopAfter: 1, firstWave: 1 };

/**
 * Returns every term, with undefined for an empty input, so that spreading it over a request clears the earlier value.
 */
export function readTerms(form: FormData): Terms {
  function text(name: keyof Terms) {
    const value = form.get(name);
    return (typeof value === "string" && value.trim()) || undefined;
  }
  const read = <Value>(name: keyof Terms, convert: (given: string) => Value) => {
    const given = text(name);
    return given === undefined ? undefined : convert(given);
  };
  const time = (local: string) => new Date(local).toISOString();
  return {
    notBefore: read("notBefore", time),
    window: text("window"),
    dueBy: read("dueBy", time),
    atOnce: read("atOnce", Number),
    run: text("run"),
    workEnds: read("workEnds", (how) => (how === "reboot" ? "reboot" : "report")),
    expectFirmware: text("expectFirmware"),
    expectReboot: read("expectReboot", (how) => how === "true"),
    healthyFor: text("healthyFor"),
    stopAfter: read("stopAfter", Number),
    firstWave: read("firstWave", Number),
  };
}
