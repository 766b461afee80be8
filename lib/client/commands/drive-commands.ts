import type { Command } from "commander";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { CSV_COLUMNS, type ListedDrive, statusAsSeen, toCsvRow } from "@/lib/model/hardware/drive-list";
import { isWorking } from "@/lib/model/hardware/drives";
import { define, serverOf } from "@/lib/client/command";
import { stopIfStale } from "@/lib/client/exit";
import { type Columns, type Formatted, outputOption, printListing } from "@/lib/client/output/listing";
import type { TerminalTone } from "@/lib/client/output/terminal";
import { hostlistOf, RABBITS_HELP, type Selecting, SELECTOR_OPTION } from "@/lib/client/targets";

function toneOf(drive: ListedDrive): TerminalTone | undefined {
  if (!isWorking(drive)) return "red";
  return drive.seen ? undefined : "dim";
}

const COLUMNS: Columns<ListedDrive> = {
  RABBIT: ({ rabbit }) => rabbit,
  SLOT: ({ slot }) => slot,
  STATUS: (drive) => ({ text: statusAsSeen(drive), tone: toneOf(drive) }),
  SERIAL: ({ serial }) => serial,
  MODEL: ({ model }) => model,
  FIRMWARE: ({ firmware }) => firmware,
  WEAR: ({ wear }) => (wear === null ? null : `${wear}%`),
};

export function addDriveCommands(program: Command): void {
  define(program, "drives", "List the fitted drives", ["drives --attention", "drives --firmware 104 -o hostlist"])
    .argument("[rabbits...]", RABBITS_HELP)
    .option(...SELECTOR_OPTION)
    .option("--attention", "only drives that need someone: the dead and the worn")
    .option("--firmware <VERSION>", "only drives with this firmware")
    .option("--status <STATUS>", "only drives with this status, such as Offline")
    .option("--min-wear <PERCENT>", "only drives that are worn at least so far")
    .option("--serial <TEXT>", "only drives whose serial number holds this")
    .addOption(outputOption("json", "hostlist", "csv"))
    .action(async (hostlists: string[], { output, selector, ...filter }: Formatted & Selecting) => {
      const server = serverOf(program);
      const query = { ...filter, rabbit: await hostlistOf(server, hostlists, { selector }) };
      const reply = await server.get<ReplyOf<"drives">>("/drives", query);
      await printListing(
        { output },
        {
          reply,
          items: output === "csv" ? reply.drives.map(toCsvRow) : reply.drives,
          columns: COLUMNS,
          fields: CSV_COLUMNS,
          rabbitsOf: ({ rabbit }) => rabbit,
          none: "No drive matches.",
        },
      );
      stopIfStale(reply);
    });
}
