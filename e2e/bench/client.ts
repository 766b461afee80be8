import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { PROGRAM, TOKEN } from "../support/warren";
import { ms, report, sideBySide, timed } from "./figures";
import type { Lab } from "./lab";

export async function clientStatus(lab: Lab) {
  await lab.withWarren(async ({ url }) => {
    const env = { ...process.env, WARREN_SERVER: url, WARREN_TOKEN: TOKEN };
    const ours = () => timed(() => promisify(execFile)(PROGRAM, ["status"], { env }));
    const [warren, theirs] = await sideBySide(9, ours, () => timed(() => lab.kubectl("get", "storages")));
    const beside = `kubectl get storages ${ms(theirs)}: ${(theirs / warren).toFixed(1)} times faster`;
    report("warren status, start to exit", ms(warren), beside);
  });
}
