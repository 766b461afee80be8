import { X } from "lucide-react";
import { useState } from "react";
import { duration } from "@/lib/common/words";
import type { DigestLine } from "@/lib/server/live/digest";
import { withQuery } from "@/components/live/api";
import { Button } from "@/components/ui/controls/button";
import { Link } from "@/components/ui/controls/link";
import { Panel } from "@/components/ui/panel";
import { Person } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";
import { type Digest, SECONDS_WORTH_TELLING } from "./use-last-visit";

const TOPICS = { began: "Began", ended: "Ended", noted: "Noted" };
const SHOWN_AT_FIRST = 3;

function Topic({ label, lines }: { label: string; lines: DigestLine[] }) {
  const [all, setAll] = useState(false);
  if (lines.length === 0) return null;
  return (
    <div className="min-w-0 flex-1 border-t px-4 py-2">
      <h3 className="text-xs font-semibold text-muted">{label}</h3>
      <ul aria-label={label} className="space-y-0.5">
        {lines.slice(0, all ? undefined : SHOWN_AT_FIRST).map(({ name, text, by, path }, at) => (
          <li key={at} className={`sentence ${at > 0 && !all ? "max-sm:hidden" : ""}`}>
            <Link href={path}>
              <Prose plain text={name || text} />
            </Link>
            {name && <Prose text={` ${text}`} />}
            {by && (
              <span className="text-muted">
                , by <Person name={by} />
              </span>
            )}
          </li>
        ))}
      </ul>
      {!all && lines.length > 1 && (
        <button
          type="button"
          className={`link py-0.5 ${lines.length > SHOWN_AT_FIRST ? "" : "sm:hidden"}`}
          onClick={() => setAll(true)}
        >
          Show all {lines.length}
        </button>
      )}
    </div>
  );
}

/** What has happened since the user last saw the fleet page. The panel stays until they dismiss it. */
export function SinceLastVisit({ digest, onDismiss }: { digest: Digest; onDismiss: () => void }) {
  const { since, lines, isWhole, unwatchedSeconds } = digest;
  const subtitle = (
    <p>
      <Time at={since} as="ago" />
      {unwatchedSeconds > SECONDS_WORTH_TELLING &&
        `. Warren was not watching for ${duration(unwatchedSeconds * 1000)} of that time.`}{" "}
      {!isWhole && <Link href={withQuery("/audit", { since })}>The record has more.</Link>}
    </p>
  );
  const dismiss = (
    <Button look="quiet" aria-label="Dismiss" className="-mr-3" onClick={onDismiss}>
      <X aria-hidden />
    </Button>
  );
  return (
    <Panel title="Since your last visit" subtitle={subtitle} aside={dismiss}>
      <div className="lg:flex">
        {Object.entries(TOPICS).map(([topic, label]) => (
          <Topic key={topic} label={label} lines={lines.filter((line) => line.topic === topic)} />
        ))}
      </div>
    </Panel>
  );
}
