import type { Metadata } from "next";
import type { ReactNode } from "react";
import "@fontsource-variable/inter";
import "./globals.css";

// A page that was rendered ahead of time would lack the nonce that its scripts need.
export const dynamic = "force-dynamic";

export const metadata: Metadata = { title: { default: "Warren", template: "%s · Warren" } };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
