import * as Dropdown from "@radix-ui/react-dropdown-menu";
import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

type Props = { trigger: ReactNode; align?: "start" | "end"; children: ReactNode };

/**
 * `trigger` is a single button. The menu is not modal, since Radix would then lock scrolling with an inline style
 * element, which the Content-Security-Policy forbids.
 */
export function Menu({ trigger, align = "end", children }: Props) {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{trigger}</Dropdown.Trigger>
      <Dropdown.Content
        align={align}
        sideOffset={4}
        collisionPadding={8}
        className="panel z-30 max-h-(--radix-dropdown-menu-content-available-height) min-w-44 overflow-y-auto p-1 shadow-xl"
      >
        {children}
      </Dropdown.Content>
    </Dropdown.Root>
  );
}

/** With `asChild`, the item is the link inside it. */
export function MenuItem({ className, ...props }: ComponentProps<typeof Dropdown.Item>) {
  return (
    <Dropdown.Item
      className={clsx(
        "flex min-h-8 cursor-pointer items-center gap-2 rounded-md px-2.5 whitespace-nowrap -outline-offset-2 max-md:min-h-10",
        "aria-[current]:font-semibold data-disabled:cursor-not-allowed data-disabled:opacity-45 data-highlighted:bg-well",
        className,
      )}
      {...props}
    />
  );
}
