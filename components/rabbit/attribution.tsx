import type { NoteView } from "@/lib/rabbits/views";
import { Ago } from "../ui/time";

/** Who and since when. Where the person is not known it names the tool, and guesses no further. */
export function Attribution({ by, via, since }: Pick<NoteView, "by" | "via" | "since">) {
  const who = by ? `by ${by}` : via && `via ${via}`;
  return (
    <span className="text-muted">
      {who}
      {who && since && ", "}
      {since && <Ago time={since} />}
    </span>
  );
}
