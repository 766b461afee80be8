// The built program as an operator's shell runs it.
import fs from "node:fs";
import { findOnPath } from "../cluster/binaries";
import { expect, test as base } from "../support/fixtures";
import { PROGRAM, type Launch, type Warren } from "../support/warren";
import { needs } from "../support/programs";

export { expect };

export interface Shell {
  /** Runs a line of sh to its end. `warren` is on its PATH, and WARREN_SERVER and WARREN_TOKEN are set. */
  (line: string, env?: Launch["env"]): Promise<{ code: number | null; out: string; err: string }>;
  /** Starts one command, and leaves it running. */
  start(line: string, env?: Launch["env"]): Warren;
  /** The same on a terminal. `answers` are typed in turn, each when its prompt appears. */
  onTerminal: (
    line: string,
    answers: [prompt: string, typed: string][],
  ) => Promise<{ code: number | null; out: string }>;
  folder: string;
}

export const test = base.extend<{ shellFor: (warren: Warren) => Shell }>({
  shellFor: ({ warrens, cluster }, use) =>
    use(({ url }) => {
      const folder = fs.mkdtempSync(`${cluster.dir}/shell-`);
      fs.symlinkSync(PROGRAM, `${folder}/warren`);
      const usual = {
        WARREN_SERVER: url,
        PATH: `${folder}:${process.env.PATH}`,
        XDG_STATE_HOME: `${folder}/state`,
        TERM: "xterm",
        SHELL: "/bin/sh",
      };
      const launch = (command: string[], env?: Launch["env"]) =>
        warrens.launch({
          command,
          flags: [],
          cwd: folder,
          env: { ...usual, CI: "1", NO_COLOR: undefined, FORCE_COLOR: undefined, ...env },
        });

      async function run(line: string, env?: Launch["env"]) {
        const program = launch(["sh", "-c", `exec </dev/null\n${line}`], env);
        return { code: await program.exited, out: program.stdout, err: program.stderr };
      }
      async function onTerminal(line: string, answers: [string, string][]) {
        const program = launch([needs("script", findOnPath("script")), "-qec", line, "/dev/null"]);
        for (const [prompt, typed] of answers) {
          await expect.poll(() => program.stdout, { intervals: [50] }).toContain(prompt);
          program.child.stdin.write(`${typed}\n`);
        }
        return { code: await program.exited, out: program.stdout };
      }
      return Object.assign(run, {
        folder,
        onTerminal,
        start: (line: string, env?: Launch["env"]) => launch(["sh", "-c", `exec ${line}`], env),
      });
    }),
});

export const printed = (program: Warren) => expect.poll(() => program.stderr, { intervals: [50] });
