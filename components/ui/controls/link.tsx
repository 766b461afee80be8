import NextLink from "next/link";
import type { ComponentProps } from "react";

/** Never prefetches: a table of rabbits would ask the server for a page a row. */
export function Link({ className = "link", ...props }: ComponentProps<typeof NextLink>) {
  return <NextLink prefetch={false} className={className} {...props} />;
}
