import { dequal } from "dequal";
import { memo } from "react";
import type { ListEntry } from "@/lib/model/fleet/fleet-list";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Link } from "@/components/ui/controls/link";
import { Credited } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { EntryAge, EntryDetails, EntryIcon, EntryWords } from "./entry-parts";

const LONGEST_NAME = 40;

type Props = { entry: ListEntry; isNew: boolean; onOpen: (entry: ListEntry) => void };

/**
 * A click anywhere on a line with problems opens their dialog, since the button's ::after covers the whole line. The
 * line's links lie above that cover (z-10), so they still work.
 */
export const ListLine = memo(function ListLine({ entry, isNew, onOpen }: Props) {
  const { name, path, problems, who } = entry;
  const words = (
    <>
      <EntryWords entry={entry} />
      <EntryDetails entry={entry} />
      {entry.powerOff && <span className="text-good"> · {entry.powerOff}</span>}
      {isNew && (
        <>
          {" "}
          <span className="rounded-sm bg-accent px-1.5 text-xs font-medium text-panel">New</span>
        </>
      )}
    </>
  );
  const wordsClass = "min-w-0 grow basis-0 text-left max-sm:order-last max-sm:col-[2/-1]";
  return (
    <li className="relative col-span-full grid grid-cols-subgrid items-start border-t px-4 py-1.5 has-[[aria-haspopup]:hover]:bg-well">
      <EntryIcon entry={entry} />
      <span className="relative z-10 justify-self-start">
        {path ? (
          <Link href={path}>
            <Prose plain text={name} />
          </Link>
        ) : (
          <Hostlist link of={name} longest={LONGEST_NAME} />
        )}
      </span>{" "}
      <div className="flex items-start gap-x-3 max-sm:contents">
        {problems.length > 0 ? (
          <button
            type="button"
            aria-haspopup="dialog"
            onClick={() => onOpen(entry)}
            className={`${wordsClass} after:absolute after:inset-0`}
          >
            {words}
          </button>
        ) : (
          <span className={wordsClass}>{words}</span>
        )}{" "}
        <span className="flex max-w-1/2 flex-wrap justify-end gap-x-2 text-muted max-sm:max-w-none">
          {who && (
            <span className="relative z-10 min-w-0">
              <Credited {...who} />
            </span>
          )}{" "}
          <span className="min-w-13 text-right">
            <EntryAge entry={entry} />
          </span>
        </span>
      </div>
    </li>
  );
}, dequal);
