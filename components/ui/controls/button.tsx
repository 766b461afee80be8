import clsx from "clsx";
import type { ComponentProps } from "react";

const LOOKS = {
  plain: "border-edge bg-panel hover:bg-well",
  primary: "border-accent bg-accent text-panel hover:opacity-90",
  danger: "border-bad bg-bad text-panel hover:opacity-90",
  quiet: "border-transparent text-muted hover:bg-well hover:text-ink",
};

export const buttonClass = (look: keyof typeof LOOKS = "plain") =>
  clsx(
    "inline-flex min-h-8 shrink-0 items-center justify-center gap-1.5 rounded-md border px-3 font-medium whitespace-nowrap",
    "disabled:cursor-not-allowed disabled:opacity-45 [&_svg]:size-3.5",
    LOOKS[look],
  );

export function Button({ look, className, ...props }: ComponentProps<"button"> & { look?: keyof typeof LOOKS }) {
  return <button type="button" className={clsx(buttonClass(look), className)} {...props} />;
}
