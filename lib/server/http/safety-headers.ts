import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";

export function setSafetyHeaders(
  request: IncomingMessage,
  response: ServerResponse,
  publicUrl: string | undefined,
): void {
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${randomBytes(16).toString("base64")}' 'strict-dynamic'`,
    "style-src 'self'",
    // The virtual table places its rows with style attributes, which can neither run nor load anything here.
    "style-src-attr 'unsafe-inline'",
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
  // Next takes the nonce for its scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-frame-options", "DENY");
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("cross-origin-opener-policy", "same-origin");
  // Next never replaces a header that is set here, so leave out static files and the event stream, which set their own.
  if (!/^\/(_next\/static\/|api\/v1\/stream)/.test(request.url ?? "")) response.setHeader("cache-control", "no-store");
  if (publicUrl?.startsWith("https:")) response.setHeader("strict-transport-security", "max-age=31536000");
}
