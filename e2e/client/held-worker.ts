// A worker whose command a spec can hold up, or make fail.
import fs from "node:fs";
import type { Script } from "../support/script";
import { expect, printed, type Shell } from "./shell";

/**
 * The worker's command. It adds its rabbit to the file ran, and writes its process group to group-RABBIT. It does not
 * end while the file hold-RABBIT exists, and then fails if fail-RABBIT does.
 */
export const SCRIPT = `echo "$WARREN_RABBIT" >> ran; echo $PPID > "group-$WARREN_RABBIT"; echo updating; while [ -e "hold-$WARREN_RABBIT" ]; do sleep 0.1; done; [ ! -e "fail-$WARREN_RABBIT" ]`;
export const WORKER = `warren worker --command Firmware='${SCRIPT}'`;

export const ran = (sh: Shell) =>
  fs.existsSync(`${sh.folder}/ran`) ? fs.readFileSync(`${sh.folder}/ran`, "utf8").trim().split("\n").sort() : [];
export const stepsOf = async (api: Script, id: string) => (await api.operation(id)).rabbits;
export const hasBegun = (sh: Shell, rabbit: string) =>
  expect.poll(() => fs.existsSync(`${sh.folder}/group-${rabbit}`)).toBe(true);

export async function startWorker(sh: Shell, flags = "", env = {}) {
  const worker = sh.start(`${WORKER} ${flags}`, env);
  await printed(worker).toContain("Offering firmware.");
  return worker;
}
