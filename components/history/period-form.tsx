import { toLocal, toUtc } from "../audit/local-time";
import { Button } from "../ui/button";
import { Labelled } from "../ui/labelled";
import { submitTo } from "../ui/submit-to";

export type Chosen = { since: string | null; until: string | null };

const PRESETS = { "24 hours": 1, "7 days": 7, "30 days": 30, Year: 365 };

/** From a whole hour or a midnight, so that the chart's bars begin on round times. */
function daysAgo(days: number): string | null {
  const time = new Date();
  time.setDate(time.getDate() - days);
  time.setHours(days > 1 ? 0 : time.getHours(), 0, 0, 0);
  return toUtc(time.toISOString());
}

function lastMonth(): Chosen {
  const now = new Date();
  const startOf = (month: number) => toUtc(new Date(now.getFullYear(), month).toISOString());
  return { since: startOf(now.getMonth() - 1), until: startOf(now.getMonth()) };
}

export function PeriodForm({ chosen, onChoose }: { chosen: Chosen; onChoose: (period: Chosen) => void }) {
  return (
    <form
      onSubmit={submitTo(({ since, until }) => onChoose({ since: toUtc(since), until: toUtc(until) }))}
      className="flex flex-wrap items-end gap-2 print:hidden"
    >
      <div className="mr-auto flex flex-wrap gap-1.5">
        {Object.entries(PRESETS).map(([label, days]) => (
          <Button key={label} onClick={() => onChoose({ since: daysAgo(days), until: null })}>
            {label}
          </Button>
        ))}
        <Button onClick={() => onChoose(lastMonth())}>Last month</Button>
      </div>
      {(["since", "until"] as const).map((name) => (
        <Labelled key={name} label={name === "since" ? "From" : "To"} className="basis-52 max-sm:grow">
          <input
            key={chosen[name]}
            name={name}
            type="datetime-local"
            className="field"
            defaultValue={toLocal(chosen[name])}
            suppressHydrationWarning
          />
        </Labelled>
      ))}
      <Button type="submit" look="primary">
        Show
      </Button>
    </form>
  );
}
