import NextLink from "next/link";
import type { ComponentProps } from "react";

/**
 * Next's link without prefetching, with which a table of rabbits would request a page from the server for every row.
 */
export function Link({ className = "link", ...props }: ComponentProps<typeof NextLink>) {
  return <NextLink prefetch={false} className={className} {...props} />;
}
