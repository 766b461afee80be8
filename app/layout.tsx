import type { Metadata } from "next";
import type { ReactNode } from "react";
import "@fontsource-variable/inter";
import "./globals.css";

// The Content-Security-Policy lets only scripts with the request's nonce run, and a prerendered page would lack it.
export const dynamic = "force-dynamic";

export const metadata: Metadata = { title: { default: "Warren", template: "%s · Warren" } };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
