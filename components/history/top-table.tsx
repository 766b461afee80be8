import { type ReactNode, useState } from "react";
import { Dialog, DialogBody } from "@/components/ui/controls/dialog";
import { Panel } from "@/components/ui/panel";
import { Table } from "@/components/ui/table";

type Props<Item> = {
  title: string;
  items: Item[];
  atFirst?: number;
  columns: Record<string, (item: Item) => ReactNode>;
};

/**
 * A table that shows its first few items until the user asks for all, so pass the most important first. With no items
 * it draws nothing.
 */
export function TopTable<Item>({ title, items, atFirst = 8, columns }: Props<Item>) {
  const [isWhole, setWhole] = useState(false);
  if (items.length === 0) return null;
  const toggle = items.length > atFirst && (
    <button type="button" className="link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show fewer" : `Show all ${items.length.toLocaleString("en-US")}`}
    </button>
  );
  return (
    <Panel title={title} aside={toggle} className="[&_tr]:break-inside-avoid">
      <Table items={isWhole ? items : items.slice(0, atFirst)} noun={title} columns={columns} />
    </Panel>
  );
}

export const Count = ({ count, onOpen }: { count: number; onOpen: () => void }) => (
  <button type="button" aria-haspopup="dialog" className="link min-w-6 text-left" onClick={onOpen}>
    {count.toLocaleString("en-US")}
  </button>
);

/** The dialog that a `Count` opens. Render it outside the table, whose rows can change places while it is open. */
export const Counted = ({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) => (
  <Dialog title={title} onClose={onClose}>
    <DialogBody>{children}</DialogBody>
  </Dialog>
);
