import type { ListEntry } from "@/lib/model/fleet/fleet-list";
import { linesOf } from "@/lib/model/problems/lines";
import { usePushed } from "@/components/live/hooks";
import { ProblemCards } from "@/components/problems/problem-card";
import { Dialog, DialogBody } from "@/components/ui/controls/dialog";
import { Hostlist, pathOfRabbits } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Notice } from "@/components/ui/notice";

/**
 * The problems of one line of the fleet's list. They update live, but only for the rabbits or jobs that the line had
 * when the dialog was opened.
 */
export function EntryDialog({ entry, onClose }: { entry: ListEntry; onClose: () => void }) {
  const rows = usePushed("rows");
  const { problems: lines } = usePushed("overview");
  const names = new Set(entry.rabbits);
  const isOfRabbits = names.size > 0;
  const open = isOfRabbits
    ? linesOf(rows.flatMap(({ name, problems }) => (names.has(name) ? problems : [])))
    : lines.filter(({ id }) => id === entry.problems[0]?.id);
  // A line of stuck jobs gets a new id whenever a job joins it, and is then no longer found. Show it as it was.
  const shown = open.length === 0 && !isOfRabbits ? entry.problems : open;
  return (
    <Dialog
      title={isOfRabbits ? <Hostlist of={entry.name} /> : entry.name}
      aside={
        <Link href={entry.path ?? pathOfRabbits(entry.name)}>{names.size > 1 ? "Show them" : "Open its page"}</Link>
      }
      onClose={onClose}
    >
      <DialogBody>
        {open.length === 0 && (
          <Notice tone={isOfRabbits ? "good" : "held"}>
            {isOfRabbits ? "No problem is open any more." : "This has changed or ended since you opened it."}
          </Notice>
        )}
        <ProblemCards problems={shown} of={entry.name} />
      </DialogBody>
    </Dialog>
  );
}
