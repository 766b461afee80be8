import clsx from "clsx";
import { Check, Hourglass, X } from "lucide-react";
import { Badge, type Look } from "../ui/badge";

/** Percentages of a drive's rated life. */
const [WORN, WORN_OUT] = [80, 100];

export function Wear({ wear }: { wear: number | null | undefined }) {
  if (typeof wear !== "number") return <Unknown />;
  return (
    <span
      className={clsx(wear >= WORN && "font-semibold", wear >= WORN_OUT ? "text-bad" : wear >= WORN && "text-warn")}
    >
      {wear}%
    </span>
  );
}

export const Unknown = () => <span className="font-sans text-muted">unknown</span>;

const LOOKS: Record<string, Look> = {
  Ready: { tone: "good", Icon: Check },
  Starting: { tone: "muted", Icon: Hourglass },
};

export const PartStatus = ({ status }: { status: string }) => (
  <Badge {...(LOOKS[status] ?? { tone: "bad", Icon: X })}>{status}</Badge>
);
