import { CircleCheck } from "lucide-react";
import { memo, type ReactNode, useId, useState } from "react";
import { plural } from "@/lib/common/words";
import { isPressing, type ListEntry, type Section, SECTIONS } from "@/lib/model/fleet/fleet-list";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { withQuery } from "@/components/live/api";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/controls/link";
import { EntryDialog } from "./entry-dialog";
import { ListLine } from "./list-line";
import { useAllClear } from "./use-fleet-list";

/** How many lines a folded section shows. Lines that are urgent, out of service or new are shown beyond this number. */
const USUALLY_SHOWN: Record<Section, number> = { attention: 6, out: 0, known: 3, ahead: 3 };
const SUBGRID = "col-span-full grid grid-cols-subgrid";

const rabbitsIn = (entries: ListEntry[]) => entries.flatMap(({ rabbits }) => rabbits);

/**
 * A section's count of rabbits, jobs and other problems. It does not count lines, since one line can cover a whole
 * cabinet. `above` are the entries that are out of service but listed under "Needs attention", which this section
 * counts too.
 */
function Count({ section, entries, above }: { section: Section; entries: ListEntry[]; above: ListEntry[] }) {
  const names = rabbitsIn([...entries, ...above]);
  if (section === "ahead" || names.length === 0) return null;
  const filter = section === "attention" ? { state: "attention" } : { q: compressHostlist(names) };
  const rest = entries.flatMap(({ rabbits, problems }) => (rabbits.length === 0 ? problems : []));
  const jobs = rest.flatMap(({ code, jobs: hit }) => (code === "job-stuck" ? hit : [])).length;
  const others = rest.filter(({ code }) => code !== "job-stuck").length;
  return (
    <span className="sentence text-muted">
      <Link href={withQuery("/", filter)}>{plural(names.length, "rabbit")}</Link>
      {above.length > 0 && `, ${entries.length > 0 ? `${rabbitsIn(above).length} of them` : "listed"} above`}
      {jobs > 0 && ` · ${plural(jobs, "job")}`}
      {others > 0 && ` · ${plural(others, "other problem")}`}
    </span>
  );
}

type SectionProps = {
  section: Section;
  all: ListEntry[];
  aside?: ReactNode;
  isNew: (entry: ListEntry) => boolean;
  onOpen: (entry: ListEntry) => void;
};

function ListSection({ section, all, aside, isNew, onOpen }: SectionProps) {
  const id = useId();
  const [isWhole, setWhole] = useState(false);
  const allClear = useAllClear();
  const entries = all.filter((entry) => entry.section === section);
  const above = section === "out" ? all.filter((entry) => entry.section === "attention" && entry.state) : [];
  const isFirst = section === "attention";
  if (!isFirst && entries.length + above.length === 0) return null;

  const usual = entries.filter((entry, at) => at < USUALLY_SHOWN[section] || isPressing(entry) || isNew(entry));
  const foldable = entries.length - usual.length;
  // A single line is never folded away, since the "Show more" button would take as much room.
  const folded = foldable > 1 ? foldable : 0;
  return (
    <section aria-labelledby={id} className={SUBGRID}>
      <div
        className={`col-span-full flex flex-wrap items-center gap-x-3 px-4 ${isFirst ? "min-h-10 py-1" : "min-h-7 border-t bg-well text-xs"}`}
      >
        <h2 id={id} className="font-semibold">
          {SECTIONS[section]}
        </h2>
        <Count section={section} entries={entries} above={above} />
        <span className="ml-auto flex gap-3">
          {aside}
          {folded > 0 && (
            <button type="button" className="link py-1" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
              {isWhole ? "Show fewer" : `Show ${folded} more`}
            </button>
          )}
        </span>
      </div>
      {isFirst && entries.length === 0 && (
        <p className="col-span-full border-t px-4 py-3 *:whitespace-normal">
          <Badge tone="good" Icon={CircleCheck}>
            {allClear}
          </Badge>
        </p>
      )}
      <ul className={SUBGRID}>
        {(isWhole || folded === 0 ? entries : usual).map((entry) => (
          <ListLine
            key={entry.path ? `${entry.path} ${entry.problems[0]?.id}` : entry.rabbits[0]}
            entry={entry}
            isNew={isNew(entry)}
            onOpen={onOpen}
          />
        ))}
      </ul>
    </section>
  );
}

/** A line is marked "New" if one of its problems began or worsened after `newSince`. */
type Props = { entries: ListEntry[]; newSince: string | null; onSeen: () => void };

export const ListPanel = memo(function ListPanel({ entries, newSince, onSeen }: Props) {
  // Holds the entry as it was when clicked. Lines merge, split and move as the fleet changes, and a dialog that
  // followed its line would then lose a half-typed note.
  const [opened, setOpened] = useState<ListEntry | null>(null);
  const isNew = ({ raisedAt }: ListEntry) => newSince !== null && raisedAt !== null && raisedAt > newSince;
  const markSeen = entries.some(isNew) && (
    <button type="button" className="link py-1" onClick={onSeen}>
      Mark as seen
    </button>
  );
  return (
    <div className="panel min-w-0 overflow-clip">
      <div className="grid grid-cols-[auto_fit-content(7.5rem)_minmax(0,1fr)] gap-x-2.5">
        {(Object.keys(SECTIONS) as Section[]).map((section) => (
          <ListSection
            key={section}
            section={section}
            all={entries}
            aside={section === "attention" && markSeen}
            isNew={isNew}
            onOpen={setOpened}
          />
        ))}
      </div>
      {opened && <EntryDialog entry={opened} onClose={() => setOpened(null)} />}
    </div>
  );
});
