import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { messageOf } from "@/lib/common/words";
import { define, serverOf } from "@/lib/client/command";
import { Stop } from "@/lib/client/exit";
import { ofRabbit } from "@/lib/client/targets";
import { print, say, verbatim } from "@/lib/client/output/terminal";

export function addEvidenceCommands(program: Command): void {
  define(program, "logs <rabbit> [pod]", "Show the end of a pod's log, by default the node manager's", [
    "logs rabbit207",
    "logs rabbit207 nnf-dm-worker --previous",
  ])
    .option("-c, --container <NAME>", "else one in trouble, or the main one")
    .option("-p, --previous", "of the container that ran before this one")
    .option("--tail <LINES>", "how many lines: 500, and 5000 at most")
    .action(
      async (
        rabbit: string,
        pod: string | undefined,
        { tail, ...wanted }: { container?: string; previous?: boolean; tail?: string },
      ) => {
        const query = { pod, lines: tail, ...wanted };
        const { log, cut } = await ofRabbit(rabbit, (path) =>
          serverOf(program).get<ReplyOf<"log">>(`${path}/log`, query),
        );
        print(log.match(/[^\n]+/g)?.map(verbatim) ?? []);
        if (log === "") say("The log is empty.");
        if (cut) say("These are its newest lines. Older ones are left out, to keep to 1 MiB.");
      },
    );

  define(program, "bundle [rabbit]", "Save a support bundle for a rabbit or a job", [
    "bundle rabbit207 -o case.tar.gz",
    "bundle --job f3Gx9tQw7Lm -o case.tar.gz",
  ])
    .option("--job <ID>", "a job, in place of a rabbit")
    .requiredOption("-o, --output <FILE>", "the .tar.gz to write (required)")
    .action(async (rabbit: string | undefined, { job, output }: { job?: string; output: string }) => {
      if ((rabbit === undefined) === (job === undefined))
        throw new Stop("usage", "Name either a rabbit, or a job with --job.");
      const read = (path: string) => serverOf(program).bytes(`${path}/bundle`);
      const archive = await (rabbit ? ofRabbit(rabbit, read) : read(`/jobs/${encodeURIComponent(job ?? "")}`));
      await writeFile(output, archive, { mode: 0o600 }).catch((error: unknown) => {
        throw new Stop("failed", `The bundle cannot be written: ${messageOf(error)}.`);
      });
      say(`Wrote ${output}. Its README.txt lists what is left out.`);
    });
}
