import clsx from "clsx";
import { useState } from "react";
import { BOX_LABELS } from "@/components/forms/box-labels";
import { toLocal, toUtc } from "@/components/ui/text/local-time";
import { Button } from "@/components/ui/controls/button";
import { submitTo } from "@/components/ui/controls/submit-to";
import { useMinute } from "@/components/ui/text/clock";

export type Chosen = { since: string | null; until: string | null };

const PRESETS = { "24 hours": 1, "7 days": 7, "30 days": 30, Year: 365 };

const DAY = 86_400_000;
const daysAgo = (days: number) => toUtc(new Date(Date.now() - days * DAY).toISOString());

/** Whether the chosen period is the last `days` days, to within an hour. With nothing chosen, it is the last 7 days. */
function isLast(days: number, { since, until }: Chosen, now: number): boolean {
  if (until !== null) return false;
  if (since === null) return days === 7;
  return Math.abs(now - Date.parse(since) - days * DAY) < DAY / 24;
}

function lastMonth(): Chosen {
  const now = new Date();
  const startOf = (month: number) => toUtc(new Date(now.getFullYear(), month).toISOString());
  return { since: startOf(now.getMonth() - 1), until: startOf(now.getMonth()) };
}

export function PeriodForm({ chosen, onChoose }: { chosen: Chosen; onChoose: (period: Chosen) => void }) {
  const now = useMinute();
  // On a phone the date inputs would push the figures off the screen, so they are hidden until the user asks for them.
  const [areBoxesWanted, wantBoxes] = useState(false);
  const folded = !areBoxesWanted && "max-sm:hidden";
  const pressed = "aria-pressed:border-edge aria-pressed:bg-panel aria-pressed:text-ink";
  return (
    <form
      onSubmit={submitTo(({ since, until }) => onChoose({ since: toUtc(since), until: toUtc(until) }))}
      className="flex flex-wrap items-center gap-2 print:hidden"
    >
      <div className="mr-auto flex flex-wrap gap-0.5 max-sm:*:px-2">
        {Object.entries(PRESETS).map(([label, days]) => (
          <Button
            key={label}
            look="quiet"
            aria-pressed={isLast(days, chosen, now)}
            className={pressed}
            onClick={() => onChoose({ since: daysAgo(days), until: null })}
          >
            {label}
          </Button>
        ))}
        <Button
          look="quiet"
          aria-pressed={chosen.since === lastMonth().since && chosen.until === lastMonth().until}
          className={pressed}
          onClick={() => onChoose(lastMonth())}
        >
          Last month
        </Button>
        <Button
          look="quiet"
          aria-expanded={areBoxesWanted}
          className="sm:hidden"
          onClick={() => wantBoxes(!areBoxesWanted)}
        >
          Other dates
        </Button>
      </div>
      {(["since", "until"] as const).map((name) => (
        <label key={name} className={clsx("flex items-center gap-2 max-sm:grow", folded)}>
          <span className="text-muted max-sm:w-9">{BOX_LABELS[name]}</span>
          <input
            key={chosen[name]}
            name={name}
            type="datetime-local"
            className="field grow"
            defaultValue={toLocal(chosen[name])}
            suppressHydrationWarning
          />
        </label>
      ))}
      <Button type="submit" className={clsx(folded)}>
        Show
      </Button>
    </form>
  );
}
