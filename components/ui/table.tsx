import type { ReactNode } from "react";
import { Empty } from "./panel";

type Props<Item> = {
  /** Null when they cannot be read, which must never look like none. */
  items: Item[] | null;
  noun: string;
  columns: Record<string, (item: Item) => ReactNode>;
};

/** For short lists. On a phone each row becomes a block of labelled lines. */
export function Table<Item>({ items, noun, columns }: Props<Item>) {
  if (items === null) return <Empty>Unknown: {noun} cannot be read.</Empty>;
  if (items.length === 0) return <Empty>No {noun}.</Empty>;
  return (
    <div className="panel">
      <table className="w-full text-left">
        <thead className="text-xs text-muted max-sm:sr-only">
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} className="px-2 py-2 font-medium whitespace-nowrap first:pl-4 last:pr-4">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, at) => (
            <tr key={at} className="border-t align-top max-sm:block max-sm:py-1.5 max-sm:first:border-0">
              {Object.entries(columns).map(([heading, render]) => (
                <td
                  key={heading}
                  data-heading={heading}
                  className="px-2 py-2 first:pl-4 last:pr-4 max-sm:grid max-sm:px-4 max-sm:grid-cols-[5.5rem_minmax(0,1fr)] max-sm:py-0.5 max-sm:before:text-muted max-sm:before:content-[attr(data-heading)] max-sm:has-[>:empty]:hidden"
                >
                  <div>{render(item)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
