import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { RunFolders } from "./run-folders";

function begin(line: string) {
  const stateDir = fs.mkdtempSync(path.join(os.tmpdir(), "warren-runs-"));
  const open = () =>
    new RunFolders({ stateDir, env: process.env, isOwn: () => true, commandFor: () => ({ line, longest: 1000 }) });
  const folders = open();
  const run = folders.add({ operation: "1", rabbit: "rabbit1", command: "firmware" });
  const ended = new Promise<void>((resolve) => folders.begin(run, "", resolve));
  onTestFinished(() => {
    vi.restoreAllMocks();
    fs.rmSync(stateDir, { recursive: true, force: true });
  });
  return { stateDir, open, folders, run, ended };
}

test("a command has not ended while a process of another user's is left in its group, as under sudo", async () => {
  const { folders, run, ended } = begin("true");
  await ended;
  const kill = vi.spyOn(process, "kill").mockImplementation((pid) => {
    throw Object.assign(new Error("kill"), { code: pid < 0 ? "EPERM" : "ESRCH" });
  });
  expect(folders.progressOf(run).state).toBe("running");
  kill.mockRestore();
  expect(folders.progressOf(run).state).toBe("done");
});

test("an earlier worker's command is still running although its folder is removed", async () => {
  const { stateDir, open, run, ended } = begin("sleep 60");
  const later = open();
  const { group } = later.progressOf(run);
  fs.rmSync(stateDir, { recursive: true });
  expect(later.progressOf(run)).toEqual({ state: "running", group });
  process.kill(-group, "SIGKILL");
  await ended;
  await expect.poll(() => later.progressOf(run).state, { timeout: 10_000 }).toBe("unknown");
});
