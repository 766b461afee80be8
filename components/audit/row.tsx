// The layout of the audit page's list: a grid of columns, and a row that can be expanded.
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

const HEADINGS = ["Time", "Action", "Rabbits", "Outcome", "Who", "Reason and result"];

/**
 * Classes that line an element up with the columns of `Rows`, however deeply it is nested. A narrow screen has no
 * columns.
 */
export const IN_COLUMNS = "lg:col-span-full lg:grid lg:grid-cols-subgrid";

export const Rows = ({ children }: { children: ReactNode }) => (
  <div className="gap-x-5 lg:grid lg:grid-cols-[max-content_max-content_fit-content(15rem)_fit-content(14rem)_fit-content(15rem)_minmax(0,1fr)]">
    <div aria-hidden className={clsx(IN_COLUMNS, "border-t px-4 py-2 text-xs font-medium text-muted max-lg:hidden")}>
      {HEADINGS.map((heading) => (
        <span key={heading} className="first:pl-6">
          {heading}
        </span>
      ))}
    </div>
    <ul className={IN_COLUMNS}>{children}</ul>
  </div>
);

type Props = Record<"time" | "action" | "rabbits" | "outcome" | "who" | "words", ReactNode> & {
  /** The row is an entry of the operation above it. */
  isNested?: boolean;
  /** The details that the row expands to. They are mounted only while it is expanded. */
  children: ReactNode;
};

export function Row({ time, action, rabbits, outcome, who, words, isNested, children }: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <li className={clsx(IN_COLUMNS, "border-t")}>
      <div
        className={clsx(
          IN_COLUMNS,
          "flex flex-wrap items-start px-4 py-2 *:empty:max-lg:hidden hover:bg-well max-lg:gap-x-3 max-lg:pl-10",
        )}
      >
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex flex-wrap items-start text-left max-lg:basis-full max-lg:gap-x-3 lg:col-span-2 lg:grid lg:grid-cols-subgrid"
        >
          <span className="relative text-muted lg:pl-6">
            <ChevronRight
              aria-hidden
              className={clsx("absolute top-0.5 size-4 max-lg:-left-6 lg:left-0", isOpen && "rotate-90")}
            />
            {time}
          </span>{" "}
          <span className={clsx(isNested ? "lg:pl-4" : "font-medium")}>{action}</span>
        </button>{" "}
        <span className="min-w-0">{rabbits}</span> <span className="flex flex-wrap gap-x-3">{outcome}</span>{" "}
        <span className="min-w-0">{who}</span> <span className="min-w-0 max-lg:basis-full">{words}</span>
      </div>
      {isOpen && children}
    </li>
  );
}
