import { X } from "lucide-react";
import { useState } from "react";
import { duration } from "@/lib/common/words";
import type { DigestLine } from "@/lib/problems/digest";
import { withQuery } from "../live/api";
import { Button } from "../ui/button";
import { Link } from "../ui/link";
import { Time } from "../ui/time";
import { type Digest, SECONDS_WORTH_TELLING } from "./use-last-visit";

const TOPICS = { began: "Began", ended: "Ended", noted: "Noted" };
const SHOWN_AT_FIRST = 4;

function Topic({ label, lines }: { label: string; lines: DigestLine[] }) {
  const [all, setAll] = useState(false);
  if (lines.length === 0) return null;
  return (
    <div className="flex gap-2">
      <span className="w-11 shrink-0 text-muted">{label}</span>
      <ul aria-label={label} className="min-w-0 grow">
        {lines.slice(0, all ? undefined : SHOWN_AT_FIRST).map(({ name, text, by, path }, at) => (
          <li key={at}>
            <Link href={path} className="link font-medium">
              {name || text}
            </Link>
            {name && ` ${text}`}
            {by && <span className="text-muted">, by {by}</span>}.
          </li>
        ))}
        {!all && lines.length > SHOWN_AT_FIRST && (
          <li>
            <button type="button" className="link" onClick={() => setAll(true)}>
              Show {lines.length - SHOWN_AT_FIRST} more
            </button>
          </li>
        )}
      </ul>
    </div>
  );
}

/** It answers the morning's question, and stays until it is dismissed. */
export function SinceLastVisit({ digest, onDismiss }: { digest: Digest; onDismiss: () => void }) {
  const { since, lines, isWhole, unwatchedSeconds } = digest;
  return (
    <section aria-label="Since your last visit" className="panel flex items-start gap-2 pl-3">
      <div className="min-w-0 grow space-y-0.5 py-1.5">
        <p className="text-muted">
          Since your last visit, <Time at={since} as="ago" />.
          {unwatchedSeconds > SECONDS_WORTH_TELLING &&
            ` Warren was not watching for ${duration(unwatchedSeconds * 1000)} of that time.`}{" "}
          {!isWhole && <Link href={withQuery("/audit", { since })}>The record has more.</Link>}
        </p>
        {Object.entries(TOPICS).map(([topic, label]) => (
          <Topic key={topic} label={label} lines={lines.filter((line) => line.topic === topic)} />
        ))}
      </div>
      <Button look="quiet" aria-label="Dismiss" onClick={onDismiss}>
        <X aria-hidden />
      </Button>
    </section>
  );
}
