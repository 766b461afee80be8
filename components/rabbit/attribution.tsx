// Who took a rabbit out, when and why. A rabbit can be out for several causes at once, such as disabled and drained.
import { leadingCause } from "@/lib/model/outages/leading-cause";
import type { CauseView } from "@/lib/model/outages/cause-view";
import type { Credit } from "@/lib/model/outages/outage";
import { byWhom, reasonsIn } from "@/lib/model/outages/reasons";
import { Credited } from "@/components/ui/text/person";
import { Prose } from "@/components/ui/text/prose";
import { Time } from "@/components/ui/text/time";

const By = ({ by, via }: Credit) => (
  <>
    {by && "by "}
    <Credited by={by} via={via} />
  </>
);

/** Who and since when. */
const Attribution = ({ since, ...credit }: Pick<CauseView, "by" | "via" | "since">) => (
  <>
    <By {...credit} />
    {byWhom(credit) && since && ", "}
    {since && <Time at={since} as="ago" />}
  </>
);

/** For a rabbit's page: a line for each cause, with its earlier reasons below it. */
export const Outage = ({ causes }: { causes: CauseView[] }) =>
  causes.map((cause) => (
    <p key={cause.kind}>
      <span className="text-muted">{cause.kind}:</span>{" "}
      {cause.reason ?? <Prose text={reasonsIn([cause])[0] ?? (cause.kind === "Offline" ? "" : "no reason given")} />}{" "}
      <span className="text-muted">
        <Attribution {...cause} />
        {cause.reworded && (
          <>
            . The reason was given later <By {...cause.reworded} />.
          </>
        )}
      </span>
      {cause.earlier?.toReversed().map((one, at) => (
        <span key={at} className="block pl-4 text-xs text-muted">
          Before that: {one.reason} <By {...one} />
        </span>
      ))}
    </p>
  ));

/** For the fleet's table: the main cause's person and time, and then the other causes that someone else began. */
export function WhoAndWhen({ causes }: { causes: CauseView[] }) {
  const lead = leadingCause(causes);
  if (!lead) return null;
  const others = causes.filter((cause) => byWhom(cause) && byWhom(cause) !== byWhom(lead));
  return (
    <span className="text-muted">
      {lead.kind === "Cordoned" && byWhom(lead) && "cordoned "}
      <Attribution {...lead} />
      {others.map((cause) => (
        <span key={cause.kind}>
          ; {cause.kind.toLowerCase()} <By {...cause} />
        </span>
      ))}
    </span>
  );
}
